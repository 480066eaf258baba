# Times that others measured, each with its source. `pipes` holds [time in µs, ratio].
# A source that is a sentence is given in both languages.
sigmoid-977-blocks:
  kernel: sigmoid_kernel
  chip: Ascend910B3
  duration_us: 43.0
  block_dim: 977
  source: &sigmoid
    en: "A practitioner's field report: msprof op, 1,000,000 float32 elements"
    zh: "一位开发者的实践报告：msprof op，1,000,000 个 float32 元素"
sigmoid-40-blocks:
  kernel: sigmoid_kernel_tiled
  chip: Ascend910B3
  duration_us: 7.0
  block_dim: 40
  source: *sigmoid

# Layer norm of 128 × 512 with a compare in tl.where. The source names neither chip nor clock;
# its cycle counts imply 40 vector cores at 800 MHz.
layer-norm-int-compare:
  kernel: layer_norm
  duration_us: 79.362
  block_dim: 128
  clock_mhz: 800
  pipes: {scalar: [72.69, 0.897], mte2: [0.686, 0.008], vector: [4.341, 0.054], mte3: [1.54, 0.019]}
  source: &compare "triton-lang/triton-ascend @a84b1eb, docs/en/debug_guide/profiling.md"
layer-norm-float-compare:
  kernel: layer_norm
  duration_us: 14.86
  block_dim: 128
  clock_mhz: 800
  pipes: {scalar: [7.148, 0.453], mte2: [1.041, 0.066], vector: [2.955, 0.187], mte3: [1.712, 0.108]}
  source: *compare
# The tutorial's layer norm in three loops, 128 × 128 float16, read from the guide's screenshot. The
# chip has 48 vector cores, and its cycle counts imply 800 MHz. The pipe model's calibration includes it.
layer-norm-three-loops:
  kernel: _layer_norm_fwd_fused
  duration_us: 26.54
  block_dim: 128
  clock_mhz: 800
  pipes: {scalar: [16.043, 0.61], mte2: [1.89, 0.072], vector: [2.526, 0.096], mte3: [1.54, 0.059]}
  source: *compare

# Vector add of 2**25 float32 elements with a block of 2048. The median of 11 launches, which ran
# from 531 to 703 µs. The pipe model's calibration includes this timing.
add-16384-blocks:
  kernel: add_kernel
  chip: Ascend910B3
  duration_us: 605.252
  block_dim: 16384
  pipes: {scalar: [291.245, 0.482], mte2: [204.842, 0.339], vector: [23.006, 0.038], mte3: [91.388, 0.151]}
  source: &vtriton
    en: "shane-kshongmo/vTriton @c54407b: msprof, CANN 9.0.0, the median of 11 launches"
    zh: "shane-kshongmo/vTriton @c54407b：msprof，CANN 9.0.0，11 次启动的中位数"

# Softmax of 8192 × 2048 float32, one program a row. The median of 11 launches, which ran from
# 266 to 353 µs. The pipe model's calibration includes this timing.
softmax-8192-blocks:
  kernel: softmax_kernel
  chip: Ascend910B3
  duration_us: 306.968
  block_dim: 8192
  pipes: {scalar: [146.723, 0.48], mte2: [72.145, 0.236], vector: [79.722, 0.261], mte3: [34.218, 0.112]}
  source: *vtriton

# Softmax of 16 × 4096 float16. The report names neither chip nor timer, and these cannot be device
# times: the softmax chapter shows why.
softmax-report-naive:
  kernel: softmax_naive_kernel
  duration_us: 2800.0
  source: &softmax
    en: "A practitioner's field report: 16 × 4096 float16, method not stated"
    zh: "一位开发者的实践报告：16 × 4096 float16，未说明计时方法"
softmax-report-tiled:
  kernel: softmax_vectorized_kernel
  duration_us: 2100.0
  source: *softmax
softmax-report-online:
  kernel: softmax_online_kernel
  duration_us: 1400.0
  source: *softmax
softmax-report-cann:
  kernel: aclSoftmax
  duration_us: 1200.0
  source: *softmax

# The state update of a linear attention (gated delta rule), in Triton, with chunks of 64 and of 128
# tokens: 16 sequences of 4096 tokens, 16 heads of 128. The pipe model's calibration includes both.
linear-attention-chunk-64:
  kernel: chunk_gated_delta_rule_fwd_kernel_h_blockdim64
  chip: Ascend910B2
  duration_us: 8002.067
  source: &megagdn
    en: "huawei-csl/megagdn-pto @20b1b7c: device events, L2 cleared"
    zh: "huawei-csl/megagdn-pto @20b1b7c：用设备 event 计时，清空 L2"
linear-attention-chunk-128:
  kernel: chunk_gated_delta_rule_fwd_kernel_h_blockdim64
  chip: Ascend910B2
  duration_us: 4253.747
  source: *megagdn

# CANN's fused attention in bfloat16, with heads of 128 and no mask: 4 sequences of 512 tokens, with
# 64 query heads and 8 key heads.
attention-cann-512:
  kernel: FusedInferAttentionScore
  chip: Ascend910B2
  duration_us: 257.79
  source:
    en: "hicann/cann-bench @bc7fa5c: L2 cleared"
    zh: "hicann/cann-bench @bc7fa5c：清空 L2"
