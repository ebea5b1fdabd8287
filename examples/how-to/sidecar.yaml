spec:
  template:
    spec:
      containers:
      - {name: proxy, image: "proxy:3"}
