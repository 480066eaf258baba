# Why a file does not pass. `says` must match its failure, or the file counts against npulab.
# Kinds: own code, skipped upstream, Ascend C (all outside the count); npulab (inside it).
vllm-ascend/test_apply_penalties_triton:
  {kind: skipped upstream, says: "^Skipped", why: The project skips every test as unreliable.}
vllm-ascend/test_bincount:
  {kind: skipped upstream, says: "^Skipped", why: The project skips it since atomic_or hangs.}
vllm-ascend/test_compute_token_logprobs:
  {kind: skipped upstream, says: "^Skipped", why: The project skips every test for a UB overflow.}
vllm-ascend/test_fused_recurrent_gated_delta_rule:
  {kind: skipped upstream, says: "^Skipped", why: The project skips its one test with a kernel.}
vllm-ascend/test_causal_conv1d:
  kind: own code
  says: cannot import name 'causal_conv1d_fn'
  why: It imports causal_conv1d_fn, which the project's module no longer has.
vllm-ascend/test_compute_slot_mapping:
  kind: own code
  says: cannot import name '_compute_slot_mappings_kernel'
  why: It imports a kernel that the project's module no longer has.
vllm-ascend/test_fused_qkvzba_split_reshape_cat:
  kind: own code
  says: no attribute 'fix_query_key_value_ordering'
  why: Its reference is a method that the pinned vLLM, 0.27.1, has only on a subclass.
vllm-ascend/test_mrope:
  kind: own code
  says: "argument: 'is_neox_style'"
  why: It calls triton_mrope with one argument fewer than the pinned vLLM, 0.27.1, needs.
vllm-ascend/test_chunk_gated_delta_rule:
  kind: Ascend C
  says: "'_C_ascend' object has no attribute"
  why: After its Triton kernels it calls the project's compiled chunk_gated_delta_rule_fwd_h.
sgl-kernel-npu/test_add_rmsnorm_bias:
  kind: own code
  says: multiple values for argument 'norm_bias'
  why: It passes eps in the place of norm_bias, and norm_bias again by name.
sgl-kernel-npu/test_mamba_conv:
  kind: own code
  says: "y diff"
  why: torch_causal_conv1d_update_npu takes a bias and never adds it.
sgl-kernel-npu/test_tree_speculative_sampling_target_only:
  kind: own code
  says: Tensor-likes are not equal
  why: Its coins, 0.25 and 0.75, lie exactly on steps of twenty equal shares, so rounding picks the token.
sgl-kernel-npu/test_chunk_gdn_triton:
  {kind: Ascend C, says: not registered, why: It skips itself without the compiled mega_chunk_gdn.}
sgl-kernel-npu/test_solve_tril:
  {kind: skipped upstream, says: "^Skipped", why: The project skips it for a changed interface.}
sgl-kernel-npu/test_scale_shift:
  kind: npulab
  says: out of time|memory|allocate
  why: Each of its tensors takes 2.1 GiB, and with its reference they pass the benchmark's memory.
triton-ascend/11-rab_time:
  kind: npulab
  says: ub overflow
  why: Its tile overflows UB, in 1.2.0 by 512 bytes. Release 3.2.1 skips this kernel's test for that too.
