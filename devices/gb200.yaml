# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "gb200-datasheet"
calibration:
  matmul:  # 1,500 rows, 5.8% off on shapes held apart
    launch: [2.119 us, 2.048 us, 2.216 us, 2.706 us, 4.065 us, 5.729 us]
    matrix: [1, 0.603, 0.4529, 0.2928]
    narrow: 0.9123
    memory: [0.8036, 0.8164, 0.9591]
    overlap: 2.461
    weight_cache: 0.07402
    activation_cache: 0.283
    tile_load: 51.15
    tile_store: 543.6
    wave: 0.04369 us
    last_wave: 0.1009
    split: 0.8329 us
    split_store: 927.7
    by_rows: [1.083, 1.302, 1.17, 1.003, 0.8447, 0.6558]
    by_columns: [0.9866, 0.9027, 0.6778]
    by_depth: [0.9643, 1.197, 1.265, 1.076]
    quantise_launch: [10.92 us, 11.43 us, 11.72 us, 14.78 us]
    quantise_rate: 0.3325 us
    quantise_passes: 2.072
    dequantise: 1.15
  prefill_attention:  # 715 rows, 5.8% off on shapes held apart
    launch: 10.83 us
    block: 2.438 us
    least_rows: 21.69
    padding: 434.5
    matrix: [0.355, 0.576, 0.6299]
    narrow_matrix: [0.2106, 0.367, 0.4522]
    lone: 1.29
    overlap: 1.329
    memory: 1
    cache: 1.097
    cache_share: 0.6887
  decode_attention:  # 693 rows, 5.6% off on shapes held apart
    launch: 8.76 us
    block: 0.7596 us
    narrow_block: 1.158
    row: 0.03607 us
    least_rows: 11.73
    padding: 521.9
    matrix: 0.2724
    narrow_matrix: 0.8487
    key: 0.001714 us
    narrow_key: 0.5896
    split_keys: 443.8
    splits: 8.807
    narrow_splits: 5.204
    merge: 1.973 us
    overlap: 4.253
    memory: 0.8894
    cache: 1.862
    cache_share: 0.5492
    ungrouped_launch: 1.019
    ungrouped_block: 1.052
    ungrouped_key: 1.206
    ungrouped_splits: 8.856
  prefill_latent:  # 300 rows, 5.8% off on shapes held apart
    launch: 10.28 us
    block: 2.555 us
    least_rows: 126.7
    padding: 60.17
    matrix: [0.7412, 0.7721, 0.7647]
    narrow_matrix: [0.4797, 0.4951, 0.4896]
    lone: 1.591
    overlap: 1.291
    memory: 0.8521
    cache: 4.403
    cache_share: 0.2765
    narrow_launch: 1.497
    quantise: 1.743
  decode_latent:  # 300 rows, 11.2% off on shapes held apart
    launch: 4.36 us
    block: 4.656 us
    narrow_block: 0.8384
    row: 0.01435 us
    least_rows: 9.362
    padding: 94.37
    matrix: 0.85
    narrow_matrix: 0.8497
    key: 0.0006822 us
    narrow_key: 0.394
    split_keys: 482.2
    splits: 13.95
    narrow_splits: 5.526
    merge: 4.917 us
    overlap: 1.5
    memory: 0.7737
    cache: 1.559
    cache_share: 0.6838
  experts:  # 600 rows, 9.3% off on shapes held apart
    launch: [19.77 us, 17.06 us, 23.52 us, 32.91 us]
    quantise_launch: 5.559 us
    expert_setup: 0.03966 us
    selection: 9.655 us
    matrix: 1
    narrow: 0.8242
    tile_rows: 128
    tile_ends: 543
    first_tile: 1.429 us
    memory: [0.9693, 0.9334, 0.8447, 0.6296]
    weight_cache: 0.5691
    row_passes: 9.334
    inner_passes: 2.747
    token_passes: 1.012
    foreign_rows: 0.003082
    dequantise: 1.15
  collective:  # 88 rows, 3.9% off on shapes held apart
    launch: 8.165 us
    hop: 1.163
    link: 0.7957
    own_slice: 0.4955
    crowding: 1
    small_link: 0.01467
    large_start: 0.7976 us
    large_hop: 0.6135 us
    fill: 2.368 us
    protocol: [0.7558, 0.6916, 0.5637, 0.5297, 0.4631, 0.5694, 0.8633, 1.251, 3.691, 2.106, 1.559, 1.057, 1.047, 1.202]
    switch_link: 0.55
    switch_start: 60 us
    direct_launch: 9.508 us
    direct_peer: 0.2675 us
    direct_link: 0.7074
    direct_own_slice: 0.7864
    direct_start: 6.326 us
    direct_protocol: [1.056, 1.116, 1.149, 0.9456, 0.7244, 0.6869]
    # The network_ parameters are left at their typical values; see docs/accuracy.md.
  custom_all_reduce:  # 24 rows, 6.2% off on shapes held apart
    launch: 3.583 us
    peer: 0.2265 us
    start: [1.044, 1.081, 1.16, 1.13, 1.072]
    one_shot: 0.6533
    second_round: 21.94 us
    two_shot: 0.7307
    limit: 1.554e+07
    fallback: [1.016, 1.019, 1.016]
  # These are fitted apart from the rest; see docs/accuracy.md.
  streaming: {launch: 1.981 us, memory: 0.635, cache: 1.071}  # 12 rows
errors:
  matmul: 0.058
  prefill_attention: 0.058
  decode_attention: 0.056
  prefill_latent: 0.058
  decode_latent: 0.112
  experts: 0.093
  collective: 0.039
  custom_all_reduce: 0.062
  streaming: 0.056
