rules: [{name: eu-data, pool: /ml, require: {region: eu}}]
objectives: {cost: 1000}
