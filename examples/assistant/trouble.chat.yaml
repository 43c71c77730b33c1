title: Uses its tool, and outlasts a failure of the rates or of the model
steps:
  - model: { toolCall: { name: exchange_rate, arguments: { currency: USD } } }
  - model: A euro buys 1.10 dollars.
  - say: What is a euro worth?
  - expect prompt: { role: tool, text: '"USD": 1.1' }
  - expect: 1.10 dollars

  - http: { url: 'https://api.frankfurter.dev/*', status: 503, times: 1 }
  - model: { toolCall: exchange_rate }
  - say: And in yen?
  - expect prompt: { role: tool, text: not available }
  - expect: Stand-in answer

  # The client tries twice.
  - model: { status: 500, times: 2 }
  - say: Are you there?
  - expect: Sorry, I cannot think
