leases:
  - {cluster: prod, selector: {n: "1"}, windows: [{start: "00:00", end: "01:00"}]}
  - {cluster: prod, selector: {n: "2"}}
