jobs:
- {id: a, retries: 2}
