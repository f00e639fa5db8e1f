matrix: {bf16: 1000 TFLOP/s}
vector: {fp32: 60 TFLOP/s}
memory: {capacity: 80 GB, bandwidth: 3 TB/s}
sms: 132
interconnect:
  - {devices: 8, bandwidth: 450 GB/s, latency: 1 us, topology: mesh}
  - {bandwidth: 400 Gb/s, latency: 5 us}
