# The fight that `hitstop demo` plays.
content: .
seed: 7
duration: 17
script:
  - {at: 0, do: spawn, entity: hero, kind: keeper}
  - {at: 0, do: spawn, entity: warden, kind: ash_warden, position: [3, 0]}

  # The first parry comes too late, and a second touch finds the hitbox off.
  - {at: 0.5, do: use_skill, entity: warden, skill: cleave}
  - {at: 1.1, do: strike, entity: warden, target: hero}
  - {at: 1.15, do: defend, entity: hero, defense: parry}
  - {at: 1.35, do: strike, entity: warden, target: hero}

  # The second is perfect, and bares the head.
  - {at: 2.8, do: use_skill, entity: warden, skill: cleave}
  - {at: 3.35, do: defend, entity: hero, defense: parry}
  - {at: 3.4, do: strike, entity: warden, target: hero}
  - {at: 4.2, do: attack, entity: hero, target: warden, damage: 40, part: head}

  # In phase 2 a lantern kills the wisp, which bares the core.
  - {at: 6, do: use_skill, entity: warden, skill: call_wisps}
  - {at: 6.5, do: place_lantern, entity: hero, kind: spirit_lantern, lantern: lamp, position: [2, 0]}
  - {at: 7, do: lantern_contact, entity: lamp, target: warden/wisp/1}
  - {at: 7.5, do: attack, entity: hero, target: warden, damage: 40, part: core}

  # In phase 3 the keeper dodges through the beam, and ends it.
  - {at: 10.5, do: use_skill, entity: warden, skill: beam}
  - {at: 11.4, do: defend, entity: hero, defense: dodge}
  - {at: 11.5, do: strike, entity: warden, target: hero}
  - {at: 13, do: attack, entity: hero, target: warden, damage: 40, part: core}

  - {at: 14, do: spawn, entity: key, kind: brass_key, position: [0, 1]}
  - {at: 14.5, do: enter_range, entity: hero, target: key}
  - {at: 15, do: interact, entity: hero}
expect:
  - {match: {type: countered, counter: perfect_parry}, times: [3.4]}
  - {match: {type: phase_changed}, times: [4.2, 8.5]}
  - {match: {type: souls_collected}, times: [7.8]}
  - {match: {type: died, entity: warden}, times: [13]}
  - {state: save.backpack.hero, at: 17, equals: [key]}
