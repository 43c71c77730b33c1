title: Remembers a flight
steps:
  - say: My flight is LH 438
  - expect: 'Noted: flight LH 438'

  - reset
  - restart: SIGKILL
  - say: Which flight am I on?
  - expect: Your flight is LH 438

  # Another user does not get it.
  - say: Which flight am I on?
    as: lin
  - expect: not told me a flight
    not: LH 438

  - expect transcript: LH 438
    as: ada
    role: user
    count: 1
