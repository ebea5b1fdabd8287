# Read once, at start.
log:
  level: info # debug is noisy
  format: json
