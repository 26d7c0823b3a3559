content:
  players:
    knight: {max_health: 100}
  turrets:
    cannon: {max_health: 20, damage: 15, shells: 2, charge_time: 30f, reload_time: 2}
duration: 6
script:
  - {at: 0, do: spawn, entity: hero, kind: knight}
  - {at: 0, do: spawn, entity: tower, kind: cannon}
  - {at: 0, do: spot, entity: tower, target: hero}
  - {at: 1, do: spot, entity: tower, target: hero}
  - {at: 2, do: spot, entity: tower, target: hero}
  - {at: 4, do: spot, entity: tower, target: hero}
  - {at: 4.2, do: attack, entity: hero, target: tower, damage: 20}
expect:
  - {match: {type: fired}, times: [0.5, 1.5]}
  - {match: {type: refused, reason: busy}, times: [2]}
  - {match: {type: transitioned, dest: wrecked}, times: [4.2]}
  - {state: hud.hero.health, at: 6, equals: 70}
  - {state: shots.fired.tower, at: 6, equals: 2}
