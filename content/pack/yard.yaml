# The keeper, and what lies about the yard.

players:
  keeper: {display_name: Keeper, max_health: 100, lantern_slots: 2}

enemies:
  wisp: {display_name: Wisp, max_health: 4}

lanterns:
  spirit_lantern: {damage_on_contact: 5, lifetime: 6}

effects:
  pickup:
    total_duration: 1.5
    actions:
      - {action: turn_to_target, turn_duration: 0.2}
      - {action: play_montage, montage: pickup}
      - {trigger_time: 0.6, action: consume}
      - {trigger_time: 0.6, action: hide_actor}
      - {trigger_time: 0.6, action: add_to_backpack}
      - {trigger_time: 1, action: show_pickup_notification, text: "Picked up {name}!"}
  swing_door:
    total_duration: 1
    cancellable: true
    actions: [{trigger_time: 0.5, action: toggle_door}]

interactables:
  brass_key: {name: Brass Key, prompt: "[E] Take {name}", effect: pickup}
  yard_gate: {name: Yard Gate, prompt: "[E] {name}", effect: swing_door}
