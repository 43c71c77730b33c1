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

  - location: { latitude: 51.48, longitude: 0 }
  - expect: I can only read text, and not your location.
