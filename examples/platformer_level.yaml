content:
  runners:
    fox: {jump_time: 0.6, coyote_time: 0.1, fall_time: 0.8, coins_dropped: 2}
duration: 6
script:
  - {at: 0, do: spawn, entity: fox, kind: fox}
  - {at: 0.5, do: jump, entity: fox}
  - {at: 0.8, do: touch_coin, entity: fox}
  - {at: 1.5, do: touch_coin, entity: fox}
  - {at: 2, do: leave_ledge, entity: fox}
  - {at: 2.08, do: jump, entity: fox}
  - {at: 2.4, do: touch_coin, entity: fox}
  - {at: 4, do: leave_ledge, entity: fox}
  - {at: 4.15, do: jump, entity: fox}
  - {at: 5.5, do: touch_coin, entity: fox}
expect:
  - {match: {type: jumped}, times: [0.5, 2.08]}
  - {match: {type: refused, reason: in_the_air}, times: [4.15]}
  - {match: {type: fell}, times: [4.9]}
  - {state: hud.fox.air_left, at: 0.8, equals: 0.5}
  - {state: hud.fox.coins, at: 6, equals: 2}
