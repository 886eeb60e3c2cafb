leases:
  - cluster: prod
    windows: [{days: [Fri], start: "22:00", end: "06:00"}]
    timezone: Asia/Shanghai
