version: 1
profiles:
  looking:
    tools: [read, grep]
    mode: plan
