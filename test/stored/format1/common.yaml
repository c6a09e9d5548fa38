rules:
  - {name: drive, on: [drive], then: allow, because: Nothing forbids it}
