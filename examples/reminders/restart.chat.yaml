title: Keeps a reminder through a crash, and sends one that came due in an outage
steps:
  - say: /remind 25h water the plants
  - expect: in 25h
  - advance: 12h
  - restart: SIGKILL
  - advance: 14h
  - expect: { equals: 'Reminder: water the plants.', count: 1 }

  - say: /remind 1h take the bread out
  - expect: in 1h
  - stop
  - advance: 8h
  - start
  - expect: take the bread out. Sorry, this is late.
    count: 1
