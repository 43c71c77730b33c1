title: Takes what was said while it was down
steps:
  - say: /start
  - expect: Hello Ada!

  - stop
  - say: milk
  - advance: 8h
  - start
  - expect: Added milk, 8 h after you asked.
    count: 1

  # Each user has a list of their own.
  - say: /list
    as: lin
  - expect: Your list is empty.

  # It answers nothing twice.
  - restart
  - expect silence
