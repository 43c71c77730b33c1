title: Remembers each chat, and keeps chats apart
steps:
  - model: Lisbon is lovely in May.
  - say: I am going to Lisbon.
  - expect: Lisbon is lovely in May.

  # The stand-in answers this one. The prompt must hold both sides of the chat so far.
  - say: What should I pack?
  - expect prompt: [I am going to Lisbon., Lisbon is lovely in May.]
  - expect: Stand-in answer

  - say: Where am I going?
    as: lin
  - expect prompt: { not: Lisbon }
