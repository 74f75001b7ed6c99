version: 1
rules:
  answer:
    is: human-reply
    task: {title: Draft, description: Draft an answer.}
