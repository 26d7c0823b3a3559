fighters:
  duellist:
    health: 60
    combo:
      - {windup: 6f, active: 3f, recovery: 12f, damage: 10, hit_stop: 4f}
      - {windup: 6f, active: 3f, recovery: 12f, damage: 10, hit_stop: 4f}
      - {windup: 12f, active: 4f, recovery: 20f, damage: 25, hit_stop: 8f}
  ogre:
    health: 100
    flinch_time: 0
    combo:
      - {windup: 20f, active: 4f, recovery: 70f, damage: 20, hit_stop: 6f}
