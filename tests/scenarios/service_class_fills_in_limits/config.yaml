service_classes: [{name: gold, max_delay: 500us, priority: 9, burst_room: 0.5}]
