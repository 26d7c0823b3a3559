content:
  fighters:
    duellist:
      health: 60
      dodge_ability: dodge
      frost_status: frost
      combo:
        - {windup: 6f, active: 3f, recovery: 12f, damage: 10, hit_stop: 4f}
        - {windup: 6f, active: 3f, recovery: 12f, damage: 10, hit_stop: 4f, status: poison}
        - {windup: 12f, active: 4f, recovery: 20f, damage: 25, hit_stop: 8f}
  attributes:
    stamina: {maximum: 100, regen_rate: 30, regen_delay: 12f}
  abilities:
    dodge: {costs: {stamina: 60}}
  statuses:
    poison: {duration: 1.5, period: 0.5, damage: 2, max_stacks: 3, harmful: true}
    frost: {duration: 2, time_scale: 0.5, harmful: true}
  stat_sheets:
    duellist: {attributes: {stamina: {}}}
duration: 3
script:
  - {at: 0, do: spawn, entity: hero, kind: duellist}
  - {at: 0, do: spawn, entity: rival, kind: duellist, position: [1, 0]}
  - {at: 0, do: swing, entity: hero}
  - {at: 7f, do: blade_touches, entity: hero, target: rival}
  - {at: 8f, do: swing, entity: hero} # pressed during hit-stop, so it waits in the buffer
  - {at: 19f, do: blade_touches, entity: hero, target: rival}
  - {at: 24f, do: swing, entity: hero}
  - {at: 30f, do: dodge, entity: rival} # pressed while flinching
  - {at: 39f, do: blade_touches, entity: hero, target: rival}
  - {at: 45f, do: swing, entity: hero} # there is no fourth slash, so it expires
  - {at: 70f, do: cast_frost, entity: hero, target: rival}
  - {at: 72f, do: swing, entity: rival}
  - {at: 75f, do: dodge, entity: hero}
  - {at: 100f, do: leave_ground, entity: hero}
  - {at: 105f, do: jump, entity: hero} # in coyote time
  - {at: 122f, do: dodge, entity: hero} # 5 frames short of stamina, so it waits in the buffer
  - {at: 136f, do: jump, entity: hero} # just before landing
  - {at: 140f, do: land, entity: hero}
expect:
  - {match: {type: transitioned, entity: hero, dest: windup}, times: [0, 13f, 26f]}
  - {match: {type: hurt, entity: rival, damage: 10}, times: [7f, 19f]}
  - {match: {type: hurt, entity: rival, damage: 2}, times: [49f, 79f, 109f]} # neither paused nor slowed
  - {match: {type: transitioned, entity: hero, dest: dodging}, times: [75f, 127f]}
  - {state: hud.rival.attributes.stamina.value, at: 90f, equals: 56.5} # at half the rate from 70f
  - {match: {type: transitioned, entity: rival, dest: dodging}, times: [35f]}
  - {match: {type: evaded}, times: [39f]}
  - {match: {type: refused, reason: has_next_slash}, times: [53f]}
  - {match: {type: transitioned, entity: rival, dest: active}, times: [84f]}
  - {match: {type: transitioned, trigger: jump}, times: [105f, 140f]}
