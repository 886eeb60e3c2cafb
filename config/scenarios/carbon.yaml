# Needs the series that docs/objectives.md names: add --series FOLDER.
name: carbon
description: Every hour, in each country, a job of 4 hours arrives that may wait a day.
duration: 2016h

weir:
  objectives: {carbon: 1}

clusters:
  - {name: germany, labels: {country: de}, nodes: 4, gpus: 8, carbon: {file: carbon.csv, series: DE}}
  - {name: britain, labels: {country: gb}, nodes: 4, gpus: 8, carbon: {file: carbon.csv, series: GB}}
  - {name: france, labels: {country: fr}, nodes: 4, gpus: 8, carbon: {file: carbon.csv, series: FR}}

work:
  - {name: de, selector: {country: de}, duration: 4h, deadline: 28h, every: 1h}
  - {name: gb, selector: {country: gb}, duration: 4h, deadline: 28h, every: 1h}
  - {name: fr, selector: {country: fr}, duration: 4h, deadline: 28h, every: 1h}
