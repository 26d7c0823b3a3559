# The Ash Warden. Phase 1 teaches parry and dodge, phase 2 adds the arena and wisps, and phase 3
# is fast. The harder a blow hits, the longer its windup and the bigger the opening after it.

bosses:
  ash_warden:
    display_name: Ash Warden
    max_health: 300
    skills: [cleave, lunge, ember_fan, slam, call_wisps, pour_pitch, cinder_shell, flicker, beam, hound]
    phases:
      - {health_fraction: 0.7, transition_skill: kindle}
      - {health_fraction: 0.35, transition_skill: blackout}
    resources: [heat]
    ai: {think_interval: 1}

resources:
  heat:
    display_name: Heat
    max_value: 100
    passive_rate: 1
    on_take_damage_gain: 0.2
    on_skill_use_gain: 10
    auto_trigger_on_full: true
    full_trigger_skill: nova

patterns:
  cleave: {damage: 14, windup_duration: 0.6, active_duration: 0.2, recovery_duration: 0.7, knockback_force: 4}
  backhand: {damage: 8, windup_duration: 0.35, active_duration: 0.1, recovery_duration: 0.45}
  lunge: {damage: 18, windup_duration: 0.7, active_duration: 0.4, recovery_duration: 0.8, knockback_force: 7}
  embers:
    damage: 6
    windup_duration: 0.5
    active_duration: 0.1
    recovery_duration: 0.6
    projectile_prefab: ember
    projectile_count: 3
    spread_angle: 40
    projectile_lifetime: 2
  slam:
    damage: 22
    windup_duration: 0.9
    active_duration: 0.2
    recovery_duration: 1
    aoe_radius: 2.5
    aoe_offset: [1, 0]
    knockback_force: 9
    knockback_angle: 60
  flicker: {damage: 10, windup_duration: 0.3, active_duration: 0.3, recovery_duration: 0.5}
  beam: {damage: 25, windup_duration: 1, active_duration: 1.2, recovery_duration: 1}
  nova: {damage: 30, windup_duration: 1.2, active_duration: 0.2, recovery_duration: 1.4, aoe_radius: 5}

sequences:
  riposte:
    steps: [{pattern: backhand, delay_before_step: 0.2}]
  pursuit:
    steps: [{pattern: backhand}, {pattern: cleave, delay_before_step: 0.1}]
    repeat_if_player_in_range: true
    repeat_delay: 0.3
    max_repeat_count: 2

skills:
  cleave:
    display_name: Cleave
    design_note: The lesson in parrying. A parry ends it and bares the head.
    category: melee
    skill_type: melee_slash
    available_phase_indices: [1, 2]
    attack_patterns: [cleave]
    interaction_tags: [parryable, exposes_weak_point]
    vulnerability_windows:
      - {duration: 0.7, damage_multiplier: 1.5}
      - {trigger_type: on_parried_success, duration: 1.2, weak_point_type: head_only, damage_multiplier: 2, highlight_color: gold}
    counter_responses:
      - {counter_type: parry, interrupt_skill: true, boss_stagger_duration: 1, soul_power_grant: 2}
      - {counter_type: perfect_parry, interrupt_skill: true, boss_stagger_duration: 1.2, boss_damage_bonus: 0.25, soul_power_grant: 5, counter_feedback: parry_flash}
    skill_animation: warden_cleave
    builds_rage: true
    cooldown: 0.5
    weight: 3
  lunge:
    display_name: Lunge
    design_note: The lesson in dodging. Greed is answered with a backhand.
    category: charge
    skill_type: charge_attack
    attack_patterns: [lunge]
    interaction_tags: [unblockable, dodge_window]
    vulnerability_windows: [{duration: 0.8, weak_point_type: back_only, damage_multiplier: 2}]
    sequence_on_hit: riposte
    counter_responses: [{counter_type: dodge_through, spirit_power_grant: 1}]
    poise_window: {start: 0.3, end: 1.1}
    skill_animation: warden_lunge
    cooldown: 4
    weight: 2
  ember_fan:
    display_name: Ember Fan
    category: ranged
    skill_type: projectile_volley
    attack_patterns: [embers]
    interaction_tags: [parryable, can_be_reflected]
    vulnerability_windows: [{duration: 0.6}]
    cooldown: 5
    weight: 2
  slam:
    display_name: Bell Drop
    category: aoe
    skill_type: leap_slam
    attack_patterns: [slam]
    interaction_tags: [unblockable]
    vulnerability_windows: [{duration: 1, damage_multiplier: 1.5, force_stagger: true, stagger_duration: 0.5}]
    arena_events: [{event_type: shake_arena, delay: 0.9, parameters: {duration: 0.5, intensity: 2}}]
    poise_window: {start: 0, end: 1.1, poise: 20}
    builds_rage: true
    cooldown: 6

  kindle:
    display_name: Kindle
    category: phase
    skill_type: phase_transition
    available_phase_indices: [2]
    cast_duration: 1.5
    vulnerability_windows: [{trigger_type: on_phase_transition, trigger_delay: 0.5, duration: 1}]
    arena_events:
      - {event_type: activate_hazard, target_arena_object_id: braziers, delay: 0.5, parameters: {reverts_on_phase_end: true}}
    poise_window: {end: 1.5}
  call_wisps:
    display_name: Call Wisps
    design_note: A gate, so that no one leaves phase 2 without meeting a wisp.
    category: summon
    skill_type: summon_minion
    available_phase_indices: [2]
    cast_duration: 2
    summons: [wisp]
    interaction_tags: [phase_gate, exposes_weak_point]
    vulnerability_windows:
      - {trigger_type: on_summon_defeated, duration: 1.5, weak_point_type: core_exposed, damage_multiplier: 2.5}
    counter_responses: [{counter_type: summon_kill, spirit_power_grant: 2}]
    cooldown: 10
    weight: 3
  pour_pitch:
    display_name: Pour Pitch
    category: environmental
    skill_type: arena_trap
    available_phase_indices: [2, 3]
    cast_duration: 2
    interaction_tags: [arena_hazard]
    vulnerability_windows:
      - {duration: 0.5}
      - {trigger_type: on_hazard_backfire, duration: 2, damage_multiplier: 2}
    counter_responses: [{counter_type: hazard_backfire, interrupt_skill: true, boss_stagger_duration: 2}]
    arena_events: [{event_type: spawn_hazard_area, delay: 0.8, parameters: {duration: 6, intensity: 2}}]
    cooldown: 12
  cinder_shell:
    display_name: Cinder Shell
    category: reactive
    skill_type: defensive_shell
    available_phase_indices: [2, 3]
    cast_duration: 2.5
    interaction_tags: [exposes_weak_point, grants_player_reso]
    vulnerability_windows:
      - {trigger_type: on_counter_skill_hit, duration: 1.5, weak_point_type: custom_point, part: lamp, damage_multiplier: 3}
    counter_responses:
      - {counter_type: specific_skill, required_skill_id: shatter, counter_feedback: shell_crack}
      - {counter_type: weak_point_hit, interrupt_skill: true, boss_stagger_duration: 1}
    poise_window: {end: 2.5}
    cooldown: 10

  blackout:
    display_name: Blackout
    category: phase
    skill_type: phase_transition
    available_phase_indices: [3]
    cast_duration: 1.5
    vulnerability_windows: [{trigger_type: on_phase_transition, trigger_delay: 0.5, duration: 1}]
    arena_events: [{event_type: toggle_lighting, delay: 0.3}]
    poise_window: {end: 1.5}
  flicker:
    display_name: Flicker
    category: buff
    skill_type: speed_burst
    available_phase_indices: [3]
    attack_patterns: [flicker, flicker]
    interaction_tags: [perfect_parry_only]
    vulnerability_windows: [{duration: 0.5, damage_multiplier: 1.5}]
    counter_responses: [{counter_type: perfect_parry, interrupt_skill: true, boss_stagger_duration: 1.5, soul_power_grant: 5}]
    cooldown: 4
    weight: 2
  beam:
    display_name: Lamp Beam
    design_note: Spends the heat that would otherwise end in a nova.
    category: ranged
    skill_type: laser_beam
    available_phase_indices: [3]
    attack_patterns: [beam]
    interaction_tags: [unblockable, dodge_window, exposes_weak_point]
    vulnerability_windows: [{duration: 1.2, weak_point_type: core_exposed, damage_multiplier: 3}]
    counter_responses: [{counter_type: dodge_through, spirit_power_grant: 1}]
    resource_cost: {resource_id: heat, cost: 30, min_required: 40}
    poise_window: {end: 2.2, poise: 30}
    cooldown: 8
    weight: 2
  hound:
    display_name: Hound
    category: melee
    skill_type: melee_slash
    available_phase_indices: [3]
    sequence_on_miss: pursuit
    interaction_tags: [parryable]
    vulnerability_windows: [{duration: 0.7, damage_multiplier: 1.5}]
    counter_responses: [{counter_type: perfect_parry, boss_stagger_duration: 0.6, soul_power_grant: 3}]
    builds_rage: true
    cooldown: 3
    weight: 3
  nova:
    display_name: Nova
    design_note: Comes by itself when heat is full.
    category: aoe
    skill_type: leap_slam
    attack_patterns: [nova]
    interaction_tags: [unblockable]
    vulnerability_windows: [{duration: 1.4, damage_multiplier: 2}]
    poise_window: {end: 1.4}
