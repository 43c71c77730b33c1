title: Takes notes through a lost socket and an outage
steps:
  - say: buy milk
  - expect: 'Noted: buy milk.'

  - disconnect
  - say: call Lin
  - expect: 'Noted: call Lin.'

  - disappearing: 7d
  - say: burn this
  - expect: 'Noted: burn this.'

  - stop: SIGKILL
  - say: water the plants
  - advance: 8h
  - start
  - expect: 'Noted: water the plants, 8 h after you wrote.'
    count: 1
