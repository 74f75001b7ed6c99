version: "1"
agents:
  tidy:
    cadence: daily
    task: Tidy up.
    tool_profile: looking
