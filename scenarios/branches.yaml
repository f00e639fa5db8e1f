# Three branches that meet. Try --set schedule.policy=wavefront, asap, heft or serial, with --ops for the program.
name: Branches on two compute streams
cluster: {device: h100-sxm}
graph:
  ops:
    - {name: short, op: compute, time: 30 us}
    - {name: left, op: compute, time: 20 us}
    - {name: left_more, op: compute, time: 30 us, inputs: [left]}
    - {name: right, op: compute, time: 20 us}
    - {name: right_more, op: compute, time: 40 us, inputs: [right]}
    - {name: fetch, op: comm, time: 25 us, inputs: [short], stream: copy_engine}
    - {name: join, op: compute, time: 10 us, inputs: [fetch, left_more, right_more]}
schedule:
  streams: {compute: 2}
  sync_overhead: 1 us
