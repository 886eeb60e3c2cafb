# So many $seconds of a busy fleet: 300 nodes in three clusters, with more work than they can hold,
# links that congest, cards that fail and nodes that leave.

# A fixed scramble of an integer, from 0 to $bound - 1.
def pick($bound): (. * 7919 + 13) % 10007 | (. * . + 7) % 10009 % $bound;
def one_of($choices): $choices[pick($choices | length)];

def rack: {link: {name: "rack\(.)", cluster: "c\(. % 3)", bandwidth: "200G"}};

def node: (. % 15) as $rack | {node: {
  name: "n\(.)", cluster: "c\($rack % 3)", labels: {zone: one_of(["a", "b"])},
  resources: {cpu: "32", memory: "128Gi"}, links: [{name: "eth0", bandwidth: "25G"}],
  cards: [range(4) as $card | {name: "gpu\($card)", model: one_of(["A10", "T4", "H100"]),
                               path: ["eth0", "rack\($rack)"]}]}};

def submit: {submit: ({
  job: "j\(.)", priority: pick(3), tasks: (. + 1 | one_of([1, 1, 2, 4])), max_wait: "20s",
  resources: {cpu: "\(. + 2 | pick(8) + 1)", gpu: (. + 3 | one_of(["0.25", "0.5", "1", "2"]))}}
  * (. + 4 | one_of([{}, {resources: {bandwidth: "4G"}}, {models: ["T4"]}, {selector: {zone: "a"}},
                     {resources: {bandwidth: "8G"}, max_delay: "5ms"}, {tasks: 3, min_tasks: 3}])))};

def sample: {sample: {
  node: "n\(. % 290)", links: [{name: "eth0", used_bps: (pick(25) * 1e9), delay_ms: (. + 1 | pick(4))}],
  cards: [{name: "gpu0", utilization: (pick(100) / 100), healthy: (. + 2 | pick(200) > 0)}]}};

(range(15) | rack),
(range(300) | node),
(range($seconds) as $second
  | {time: (1767571200 + $second | todate)},
    (range(30) + 30 * $second | submit),
    (range(100) + 100 * $second | sample),
    (select($second >= 5) | range(12) + 30 * ($second - 5)
      | if . % 4 == 0 then {cancel: {job: "j\(.)"}} else {finish: {job: "j\(.)"}} end),
    (select($second % 10 == 9) | {node_removed: {name: "n\(290 + ($second / 10 | floor))"}}))
