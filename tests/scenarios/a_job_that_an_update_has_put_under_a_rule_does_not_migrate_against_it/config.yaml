rules: [{name: eu, labels: {data: p}, require: {region: eu}}]
