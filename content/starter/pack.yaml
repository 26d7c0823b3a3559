# yaml-language-server: $schema=content.schema.json
# Times are seconds, or frames at 60 Hz such as 12f. After a change, run `hitstop check pack.yaml`.

players:
  knight: {max_health: 100}

# A pattern is one swing. Damage is written here, and nowhere else.
patterns:
  club:
    damage: 12
    windup_duration: 0.6 # the tell
    active_duration: 12f # the hitbox is on
    recovery_duration: 0.8

# A skill runs its patterns in order. To see this one: `hitstop gantt smash --content pack.yaml`.
skills:
  smash:
    attack_patterns: [club]
    interaction_tags: [parryable]
    cooldown: 1
    # Every skill needs an opening. This one comes with the recovery.
    vulnerability_windows:
      - {trigger_type: on_attack_recovery, duration: 0.8, damage_multiplier: 2}
    # What the player's counters do to it.
    counter_responses:
      - {counter_type: parry, interrupt_skill: true, boss_stagger_duration: 1}

bosses:
  troll:
    max_health: 200
    skills: [smash]
    # With this, it picks its own skills:
    # ai: {think_interval: 0.5}
