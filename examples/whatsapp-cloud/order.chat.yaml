title: Takes an order, also one that was placed while it was down
steps:
  - say: hello
  - expect: What will you have?
    buttons: [tea, coffee]

  - stop
  - press: tea
  - start
  - expect: One tea, coming up.
    count: 1
