title: Reminds on time, in order, and once
steps:
  - say: /remind 40d renew the passport
  - expect: in 40d
  - say: /remind 2h call Lin
  - expect: in 2h

  - advance: 119m
  - expect silence

  - advance: 60d
  - expect: { equals: 'Reminder: call Lin.' }
  - expect: { equals: 'Reminder: renew the passport.' }
  - expect silence

  # Telegram asks the bot to wait, and that wait takes no real time.
  - say: /remind 1h stretch
  - expect: in 1h
  - fault: { kind: refuse, status: 429, retryAfter: 8, method: sendMessage, count: 1 }
  - advance: 1h
  - expect: stretch
    count: 1

  - say: /remind 1h never mind
  - say: /cancel
  - expect: cancelled
  - advance: 1d
  - expect silence
