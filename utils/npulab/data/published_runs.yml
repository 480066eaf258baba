# Figures from profiles that others took and published, for `npulab.published_folder`. Only the rows
# and columns that the book reads are here, with every digit as in the source. In a table, the
# first line names the columns. `tool` decides the folder's layout; `chip` is left out where the
# source does not name it.

# A Triton softmax with one program per row. CANN 9.0.0. The first 14 of 24 tasks.
softmax-program:
  tool: msprof
  source: "shane-kshongmo/vTriton @c54407b, tests/perfbound/fixtures/softmax_op_summary_910b3.csv"
  chip: Ascend910B3
  tables:
    op_summary: |
      Op Name|Task Type|Task Start Time(us)|Task Duration(us)|Task Wait Time(us)|Block Num|Input Shapes|Input Data Types|aiv_time(us)|aiv_vec_ratio|aiv_scalar_ratio|aiv_mte2_ratio|aiv_mte3_ratio
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781169278949190.744|1580.312|0|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceCopy_TensorMoveAiCore_TensorMove|AI_VECTOR_CORE|1781169279071010.880|56.480|120239.938000|40|8192,2048|FLOAT|52.043|0.0|0.029|0.516|0.375
      aclnnInplaceCopy_TensorMoveAiCore_TensorMove|AI_VECTOR_CORE|1781169279071157.124|82.040|89.520000|40|8192,2048|FLOAT|77.017|0.0|0.013|0.648|0.338
      softmax_kernel|AI_VECTOR_CORE|1781169279211695.292|320.284|140456.210000|8192|8192,2048|FLOAT|319.032|0.25|0.485|0.201|0.139
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781169279212663.808|1581.912|648.216000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      softmax_kernel|AI_VECTOR_CORE|1781169279214245.740|266.628|0.088000|8192|8192,2048|FLOAT|265.331|0.3|0.42|0.263|0.119
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781169279214514.688|1578.892|2.372000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      softmax_kernel|AI_VECTOR_CORE|1781169279216093.600|279.124|0.000000|8192|8192,2048|FLOAT|277.88|0.287|0.35|0.304|0.157
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781169279216375.044|1580.692|2.376000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      softmax_kernel|AI_VECTOR_CORE|1781169279217955.776|303.164|0.058000|8192|8192,2048|FLOAT|301.831|0.264|0.475|0.239|0.112
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781169279218261.280|1580.552|2.336000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      softmax_kernel|AI_VECTOR_CORE|1781169279219841.852|352.628|0.000000|8192|8192,2048|FLOAT|351.264|0.227|0.513|0.218|0.119
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781169279220196.800|1580.692|2.372000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      softmax_kernel|AI_VECTOR_CORE|1781169279221777.512|306.968|0.058000|8192|8192,2048|FLOAT|305.628|0.261|0.48|0.236|0.112

# A Triton add. CANN 9.0.0. Its second to fifth steps, of which one has a gap.
add-program:
  tool: msprof
  source: "shane-kshongmo/vTriton @c54407b, tests/perfbound/fixtures/vector_add_op_summary_910b3.csv"
  chip: Ascend910B3
  tables:
    op_summary: |
      Op Name|Task Type|Task Start Time(us)|Task Duration(us)|Task Wait Time(us)|Block Num
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781160967865785.870|1581.732|586.432000|0
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781160967867369.882|1581.808|2.518000|0
      add_kernel|AI_VECTOR_CORE|1781160967868951.710|302.688|0.000000|8192
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781160967907103.174|1578.892|37848.812000|0
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781160967908684.326|1578.952|2.108000|0
      add_kernel|AI_VECTOR_CORE|1781160967910263.298|356.708|0.048000|8192
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781160967910622.286|1579.012|2.292000|0
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781160967912203.554|1578.952|2.238000|0
      add_kernel|AI_VECTOR_CORE|1781160967913782.526|307.028|0.048000|8192
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781160967914091.834|1578.992|2.222000|0
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781160967915673.086|1579.172|2.258000|0
      add_kernel|AI_VECTOR_CORE|1781160967917252.278|290.904|0.078000|8192

# A Triton RMSNorm. CANN 9.0.0. The first 17 of 35 tasks.
rmsnorm-program:
  tool: msprof
  source: "shane-kshongmo/vTriton @c54407b, tests/perfbound/fixtures/rmsnorm_op_summary_910b3.csv"
  chip: Ascend910B3
  tables:
    op_summary: |
      Op Name|Task Type|Task Start Time(us)|Task Duration(us)|Task Wait Time(us)|Block Num|Input Shapes|Input Data Types|aiv_time(us)|aiv_vec_ratio|aiv_scalar_ratio|aiv_mte2_ratio|aiv_mte3_ratio
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319635811.538|1580.192|0|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319637393.990|1.600|2.308000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceCopy_TensorMoveAiCore_TensorMove|AI_VECTOR_CORE|1781183319788941.178|61.244|151545.650000|40|8192,2048|FLOAT|55.881|0.0|0.056|0.517|0.361
      aclnnInplaceCopy_TensorMoveAiCore_TensorMove|AI_VECTOR_CORE|1781183319789153.382|83.404|151.006000|40|8192,2048|FLOAT|76.325|0.0|0.012|0.658|0.329
      rmsnorm_kernel|AI_VECTOR_CORE|1781183319928824.754|515.392|139587.846000|8192|8192,2048;2048|FLOAT;FLOAT|514.069|0.103|0.654|0.207|0.102
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319929774.434|1581.952|434.358000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319931358.786|1.600|2.298000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      rmsnorm_kernel|AI_VECTOR_CORE|1781183319931360.426|622.212|0.150000|8192|8192,2048;2048|FLOAT;FLOAT|620.887|0.085|0.601|0.293|0.08
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319931984.898|1579.012|2.288000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319933566.170|1.500|2.238000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      rmsnorm_kernel|AI_VECTOR_CORE|1781183319933567.690|666.332|0.000000|8192|8192,2048;2048|FLOAT;FLOAT|665.097|0.079|0.589|0.298|0.088
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319934236.282|1580.492|2.168000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319935819.034|1.480|2.258000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      rmsnorm_kernel|AI_VECTOR_CORE|1781183319935820.534|579.032|0.020000|8192|8192,2048;2048|FLOAT;FLOAT|577.695|0.091|0.663|0.209|0.099
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319936401.826|1580.512|2.218000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781183319937984.618|1.480|2.238000|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      rmsnorm_kernel|AI_VECTOR_CORE|1781183319937986.118|611.952|0.020000|8192|8192,2048;2048|FLOAT;FLOAT|610.562|0.087|0.668|0.205|0.1

# The backward pass of a linear attention, in Triton. CANN 9.0.0. Its second launch, and the eight
# tasks before it.
kda-program:
  tool: msprof
  source: "shane-kshongmo/vTriton @c54407b, tests/perfbound/fixtures/chunk_kda_op_summary_910b3.csv"
  chip: Ascend910B3
  tables:
    op_summary: |
      Op Name|Task Type|Task Start Time(us)|Task Duration(us)|Task Wait Time(us)|Block Num|Mix Block Num|aicore_time(us)|aic_mac_ratio|aic_scalar_ratio|aic_mte2_ratio|aic_fixpipe_ratio|aiv_time(us)|aiv_vec_ratio|aiv_scalar_ratio|aiv_mte2_ratio|aiv_mte3_ratio|cube_utilization(%)
      aclnnInplaceNormal_DSARandomNormal_DSARandomNormal|DSA_SQE|1781081124533892.846|3170.284|2.250000|0|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceNormal_CastAiCore_Cast|AI_VECTOR_CORE|1781081124537063.150|275.704|0.216000|40|0|0.0|0.0|0.0|0.0|0.0|272.129|0.037|0.009|0.992|0.594|0.000
      aclnnInplaceZero_ZerosLikeAiCore_ZerosLike|AI_VECTOR_CORE|1781081124537338.874|28.460|0.000000|40|0|0.0|0.0|0.0|0.0|0.0|26.165|0.7|0.096|0.0|0.766|0.000
      aclnnInplaceZero_ZerosLikeAiCore_ZerosLike|AI_VECTOR_CORE|1781081124537367.374|41.424|0.040000|40|0|0.0|0.0|0.0|0.0|0.0|39.242|0.206|0.055|0.0|0.972|0.000
      aclnnInplaceZero_ZerosLikeAiCore_ZerosLike|AI_VECTOR_CORE|1781081124537408.818|7.040|0.076000|40|0|0.0|0.0|0.0|0.0|0.0|4.761|0.018|0.037|0.0|0.32|0.000
      aclnnInplaceZero_ZerosLikeAiCore_ZerosLike|AI_VECTOR_CORE|1781081124537415.878|47.620|0.210000|40|0|0.0|0.0|0.0|0.0|0.0|43.374|0.093|0.033|0.0|0.976|0.000
      aclnnInplaceRandom_DSARandomUniform_DSARandomUniform|DSA_SQE|1781081124537735.542|1.480|271.880000|0|0|N/A|N/A|N/A|N/A|N/A|N/A|N/A|N/A|N/A|N/A|N/A
      aclnnInplaceRandom_CastAiCore_Cast|AI_VECTOR_CORE|1781081124537772.642|1.444|35.770000|1|0|0.0|0.0|0.0|0.0|0.0|0.894|0.03|0.271|0.254|0.161|0.000
      chunk_kda_bwd_kernel_wy_dqkg_fused_opt_v2|MIX_AIC|1781081124538071.630|104277.644|297.556000|4096|8192|103876.228|0.006|0.073|0.026|0.021|103971.57|0.044|0.846|0.019|0.01|99.518

# One training step of a convolutional network, with gaps and TransData. The first 21 of its 191
# tasks; the two other tables are of the whole step.
convolution-step:
  tool: torch_npu.profiler
  source: "Ascend/msinsight @4e16fca, test/data/pytorch/text/level1"
  tables:
    kernel_details: |
      Step Id|Name|Type|Accelerator Core|Start Time(us)|Duration(us)|Wait Time(us)|Block Dim|Input Shapes|Input Formats|Output Formats
      50|trans_TransData_0|TransData|AI_VECTOR_CORE|1736408883704643.212|53.741|0|32|32,3,224,224|NCHW|NC1HWC0
      50|trans_TransData_1|TransData|AI_VECTOR_CORE|1736408883704801.156|6.54|104.202|8|64,3,11,11|NCHW|FRACTAL_Z
      50|Conv2D1|Conv2D|AI_CORE|1736408883704903.918|313.886|96.222|16|32,1,224,224,8;121,4,16,8;64|NC1HWC0;FRACTAL_Z;NCHW|NC1HWC0
      50|trans_TransData_2|TransData|AI_VECTOR_CORE|1736408883705309.026|27.081|91.222|32|32,8,55,55,8|NC1HWC0|NCHW
      50|aclnnInplaceRelu_Relu_Relu|Relu|AI_VECTOR_CORE|1736408883705425.768|15.5|89.662|48|32,64,55,55|NCHW|NCHW
      50|aclnnMaxPool2dWithMask_TransDataSpecial_TransData|TransData|AI_VECTOR_CORE|1736408883705529.430|23.741|88.162|32|32,64,55,55|NCHW|NC1HWC0:1
      50|aclnnMaxPool2dWithMask_MaxPoolWithArgmaxV1AiCore_MaxPoolWithArgmaxV1|MaxPoolWithArgmaxV1|AI_VECTOR_CORE|1736408883705641.572|172.763|88.402|43|32,4,55,55,16|NC1HWC0:1|NC1HWC0:1;NC1HWC0:1
      50|aclnnMaxPool2dWithMask_TransDataSpecial_TransData|TransData|AI_VECTOR_CORE|1736408883705902.458|14.5|88.122|32|32,4,27,27,16|NC1HWC0:1|NCHW
      50|trans_TransData_3|TransData|AI_VECTOR_CORE|1736408883706694.213|12.48|777.256|32|32,64,27,27|NCHW|NC1HWC0
      50|trans_TransData_4|TransData|AI_VECTOR_CORE|1736408883706805.196|24.84|98.502|39|192,64,5,5|NCHW|FRACTAL_Z
      50|Conv2D2|Conv2D|AI_CORE|1736408883706918.838|158.603|88.802|16|32,8,27,27,8;200,12,16,8;192|NC1HWC0;FRACTAL_Z;NCHW|NC1HWC0
      50|trans_TransData_5|TransData|AI_VECTOR_CORE|1736408883707173.223|24.9|95.782|32|32,24,27,27,8|NC1HWC0|NCHW
      50|aclnnInplaceRelu_Relu_Relu|Relu|AI_VECTOR_CORE|1736408883707285.545|13.02|87.422|48|32,192,27,27|NCHW|NCHW
      50|aclnnMaxPool2dWithMask_TransDataSpecial_TransData|TransData|AI_VECTOR_CORE|1736408883707393.307|21.02|94.742|32|32,192,27,27|NCHW|NC1HWC0:1
      50|aclnnMaxPool2dWithMask_MaxPoolWithArgmaxV1AiCore_MaxPoolWithArgmaxV1|MaxPoolWithArgmaxV1|AI_VECTOR_CORE|1736408883707502.590|156.183|88.262|48|32,12,27,27,16|NC1HWC0:1|NC1HWC0:1;NC1HWC0:1
      50|aclnnMaxPool2dWithMask_TransDataSpecial_TransData|TransData|AI_VECTOR_CORE|1736408883707750.875|18.36|92.102|32|32,12,13,13,16|NC1HWC0:1|NCHW
      50|trans_TransData_6|TransData|AI_VECTOR_CORE|1736408883709088.061|13.66|1318.826|32|32,192,13,13|NCHW|NC1HWC0
      50|trans_TransData_7|TransData|AI_VECTOR_CORE|1736408883709199.964|37.081|98.242|43|384,192,3,3|NCHW|FRACTAL_Z
      50|Conv2D3|Conv2D|AI_CORE|1736408883709325.926|78.222|88.882|16|32,24,13,13,8;216,24,16,8;384|NC1HWC0;FRACTAL_Z;NCHW|NC1HWC0
      50|trans_TransData_8|TransData|AI_VECTOR_CORE|1736408883709497.870|28.901|93.722|32|32,48,13,13,8|NC1HWC0|NCHW
      50|aclnnInplaceRelu_Relu_Relu|Relu|AI_VECTOR_CORE|1736408883709627.092|9.96|100.322|48|32,384,13,13|NCHW|NCHW
    op_statistic: |
      OP Type|Core Type|Count|Total Time(us)|Ratio(%)
      ForeachAddList|AI_VECTOR_CORE|3|1959.079|22.077
      TransData|AI_VECTOR_CORE|57|1423.208|16.038
      MatMulV2|AI_CORE|8|921.498|10.385
      Conv2D|AI_CORE|5|723.434|8.153
      Conv2DBackpropFilter|AI_CORE|5|645.433|7.274
    step_trace_time: |
      Step|Computing|Communication(Not Overlapped)|Free|Stage
      50|8873.756000000001|101963.203|25744.050000000003|136581.0

# The first launch of four of CANN's operators, one of each task type, in a language model's step.
llm-operators:
  tool: torch_npu.profiler
  source: "Ascend/msinsight @4e16fca, test/st/level2"
  tables:
    kernel_details: |
      Name|Type|Accelerator Core|Duration(us)|Block Dim|Mix Block Dim|aic_mac_ratio|aic_scalar_ratio|aiv_vec_ratio|aiv_scalar_ratio|cube_utilization(%)
      RmsNorm|RmsNorm|AI_VECTOR_CORE|33.060|40|0|0.0|0.0|0.521|0.231|0.000
      aclnnMatmul_MatMulV3Common_MatMulV3|MatMulV3|AI_CORE|170.400|20|0|0.78|0.372|0.0|0.0|97.321
      aclnnFlashAttentionScore_FlashAttentionScore_FlashAttentionScore|FlashAttentionScore|MIX_AIC|881.640|20|40|0.348|0.913|0.522|0.326|93.523
      RmsNormGrad|RmsNormGrad|MIX_AIV|116.640|40|80|0.0|0.0|0.346|0.461|0.000

# exp of 8192 × 8192 float32, in Ascend C. CANN 9.1.0.
exp-kernel:
  tool: msprof op
  source: "qhy991/ascend-msprof-report-skill @13d29b6, examples/exp-f32-8192"
  tables:
    OpBasicInfo: |
      Op Name|Op Type|Task Duration(us)|Block Dim|Mix Block Dim|Current Freq|Rated Freq
      exp_kernel_f32|vector|347.306946|48|NA|1800|1800
    PipeUtilization: |
      block_id|sub_block_id|aiv_time(us)|aiv_vec_ratio|aiv_scalar_ratio|aiv_mte2_ratio|aiv_mte3_ratio
      0|vector0|290.200562|0.184518|0.080557|0.991203|0.450650
      1|vector0|293.018890|0.182766|0.082735|0.989587|0.483723
      2|vector0|344.533325|0.155439|0.064886|0.997177|0.340520
      3|vector0|345.173340|0.155131|0.064708|0.996504|0.325691
      4|vector0|290.355560|0.184442|0.077908|0.991943|0.526910
      5|vector0|290.773346|0.184177|0.081954|0.991307|0.495292
      6|vector0|346.234436|0.154675|0.069720|0.991982|0.325903
      7|vector0|346.707214|0.154445|0.070232|0.990701|0.340702
      8|vector0|291.154999|0.183936|0.084285|0.988538|0.483534
      9|vector0|291.311096|0.183837|0.076625|0.993350|0.496605
      10|vector0|343.898346|0.155726|0.064882|0.996312|0.312386
      11|vector0|344.267212|0.155540|0.065029|0.996017|0.324452
      12|vector0|292.603882|0.183025|0.083623|0.988553|0.475123
      13|vector0|291.199432|0.183908|0.077051|0.993792|0.463722
      14|vector0|339.825562|0.157592|0.065619|0.997227|0.335509
      15|vector0|341.211121|0.156952|0.065963|0.995511|0.329014
      16|vector0|286.595551|0.186862|0.079221|0.991498|0.454560
      17|vector0|287.939453|0.185990|0.078537|0.993365|0.513360
      18|vector0|341.489441|0.156824|0.065865|0.994143|0.346768
      19|vector0|341.710541|0.156723|0.066426|0.995615|0.337222
      20|vector0|285.658325|0.187475|0.079845|0.992701|0.460309
      21|vector0|285.666107|0.187470|0.080735|0.992007|0.496767
      22|vector0|343.566681|0.155876|0.066403|0.995215|0.329933
      23|vector0|342.865570|0.156195|0.066228|0.995986|0.339454
      24|vector0|284.528900|0.188220|0.079543|0.992282|0.488771
      25|vector0|286.980560|0.186612|0.080336|0.991300|0.523164
      26|vector0|343.493896|0.155909|0.065785|0.996319|0.331830
      27|vector0|344.416656|0.155472|0.066499|0.994283|0.320021
      28|vector0|288.303345|0.185755|0.079369|0.991086|0.456134
      29|vector0|287.827209|0.186063|0.080845|0.988795|0.444045
      30|vector0|343.536652|0.155890|0.067101|0.994526|0.324900
      31|vector0|343.962219|0.155678|0.067385|0.994381|0.319983
      32|vector0|285.577209|0.187529|0.081297|0.991650|0.472795
      33|vector0|288.333344|0.185736|0.080468|0.992522|0.514160
      34|vector0|344.946106|0.155253|0.067221|0.994320|0.332266
      35|vector0|345.601105|0.154939|0.067763|0.993517|0.318468
      36|vector0|291.722229|0.183578|0.078280|0.994068|0.458038
      37|vector0|292.676117|0.182959|0.079567|0.992054|0.477961
      38|vector0|341.385559|0.156872|0.067071|0.995531|0.334752
      39|vector0|342.553345|0.156318|0.068178|0.993070|0.324061
      40|vector0|288.195557|0.185825|0.079936|0.991842|0.451387
      41|vector0|290.726654|0.184207|0.080819|0.991615|0.476297
      42|vector0|344.850006|0.155277|0.068295|0.992986|0.327627
      43|vector0|344.256653|0.155564|0.067635|0.994118|0.327504
      44|vector0|290.756653|0.184188|0.080161|0.992370|0.465051
      45|vector0|292.086670|0.183349|0.080920|0.990750|0.432018
      46|vector0|343.703888|0.155814|0.068313|0.993661|0.324536
      47|vector0|344.170563|0.155582|0.068167|0.993506|0.314723

# A small add that was built as a mix kernel. CANN 8.5.2.
small-add-kernel:
  tool: msprof op
  source: "neo-pan/ascend-msprof-skill @0b4836b, tests/fixtures/real_cann852_workload_pair/shape-128"
  chip: Ascend910B2
  tables:
    OpBasicInfo: |
      Op Name|Op Type|Task Duration(us)|Block Dim|Mix Block Dim|Current Freq|Rated Freq
      main_kernel_mix_aic|mix|7.980000|1|2|1800|1800
    PipeUtilization: |
      block_id|sub_block_id|aic_time(us)|aic_cube_ratio|aiv_time(us)|aiv_vec_time(us)|aiv_vec_ratio|aiv_mte2_time(us)|aiv_mte2_ratio
      0|cube0|2.690000|0.000000|NA|NA|NA|NA|NA
      0|vector0|NA|NA|5.068889|0.313889|0.044841|1.333889|0.190556
      0|vector1|NA|NA|4.979445|0.313889|0.044841|1.493889|0.213413
    Memory: |
      block_id|sub_block_id|read_main_memory_datas(KB)|write_main_memory_datas(KB)|GM_to_UB_datas(KB)|UB_to_GM_datas(KB)
      0|cube0|2.625000|0.125000|NA|NA
      0|vector0|130.500000|64.125000|128.000000|64.000000
      0|vector1|130.500000|64.125000|128.000000|64.000000
    L2Cache: |
      block_id|sub_block_id|aiv_r0_read_cache_hit|aiv_r0_read_cache_miss_allocate|aiv_r1_read_cache_hit|aiv_r1_read_cache_miss_allocate|aiv_read_hit_rate(%)
      0|cube0|NA|NA|NA|NA|NA
      0|vector0|7|515|8|514|1.436782
      0|vector1|8|513|11|512|1.819923
    ResourceConflictRatio: |
      block_id|sub_block_id|aiv_vec_total_cflt_ratio|aiv_vec_bankgroup_cflt_ratio|aiv_vec_bank_cflt_ratio
      0|cube0|NA|NA|NA
      0|vector0|0.020317|0.020317|0.000000
      0|vector1|0.020317|0.020317|0.000000

# A matrix product in Ascend C. CANN 8.0.RC2.
matmul-kernel:
  tool: msprof op
  source: "ChengruiZhang/AscendC-MatMul-Basic @f4adc07"
  chip: Ascend910B3
  tables:
    OpBasicInfo: |
      Op Name|Op Type|Task Duration(us)|Block Dim|Mix Block Dim
      matmul_custom_m128_n256_k128|cube|22.000441|20|N/A
    PipeUtilization: |
      block_id|sub_block_id|aic_time(us)|aic_cube_time(us)|aic_cube_ratio|aic_scalar_ratio|aic_mte1_ratio|aic_mte2_ratio|aic_fixpipe_ratio
      0|cube0|20.782778|1.185556|0.057045|0.133978|0.036328|0.816274|0.084044
      1|cube0|20.911112|1.185556|0.056695|0.144049|0.036105|0.807705|0.089373
      2|cube0|20.561666|1.185556|0.057659|0.141796|0.036719|0.808408|0.086731
      3|cube0|20.652222|1.185556|0.057406|0.143918|0.036558|0.805536|0.088126
      4|cube0|20.668888|1.185556|0.057359|0.148936|0.036528|0.801930|0.080448
      5|cube0|20.865555|1.185556|0.056819|0.166676|0.036184|0.786357|0.078918
      6|cube0|21.101110|1.185556|0.056185|0.171792|0.035780|0.777895|0.087752
      7|cube0|20.954445|1.185556|0.056578|0.146773|0.036031|0.805000|0.084151
      8|cube0|20.609444|1.185556|0.057525|0.153732|0.036634|0.797288|0.086530
      9|cube0|20.831112|1.185556|0.056913|0.161671|0.036244|0.788271|0.078488
      10|cube0|21.072779|1.185556|0.056260|0.183544|0.035828|0.765442|0.090823
      11|cube0|20.674444|1.185556|0.057344|0.175418|0.036519|0.775246|0.081743
      12|cube0|13.033334|0.592778|0.045482|0.259974|0.029071|0.642498|0.061424
      13|cube0|13.370000|0.592778|0.044336|0.271877|0.028339|0.622787|0.059503
      14|cube0|12.966666|0.592778|0.045716|0.276007|0.029220|0.624722|0.077078
      15|cube0|13.456111|0.592778|0.044053|0.283556|0.028157|0.619132|0.073696
      16|cube0|13.546667|0.592778|0.043758|0.290600|0.027969|0.610072|0.057948
      17|cube0|13.412778|0.592778|0.044195|0.282401|0.028248|0.618150|0.057864
      18|cube0|13.699445|0.592778|0.043270|0.307920|0.027657|0.596131|0.061479
      19|cube0|13.565000|0.592778|0.043699|0.301921|0.027931|0.598640|0.062620

# float32 to float16, in Ascend C. Of 133 instructions, the 12 longest and three of FLOWCTRL.
cast-simulation:
  tool: msprof op simulator
  source: "notixa/ascendc-practice @417f32a, sim_small (msprof op simulator)"
  core: core19.veccore1
  tables:
    instr_exe: |
      instr|addr|pipe|call_count|cycles|running_time(us)
      BAR|282137220|ALL|1|1364|0.760000
      WAIT_FLAG|282137148|MTE3|1|1321|0.730000
      BAR|282137172|MTE3|1|1318|0.730000
      MOV_SRC_TO_DST_ALIGN|282137052|MTE2|1|1245|0.690000
      SET_FLAG|282137060|MTE2|1|1244|0.690000
      WAIT_FLAG|282137084|VECTOR|1|1236|0.690000
      BAR|282137092|VECTOR|1|1235|0.690000
      MOV_SRC_TO_DST_ALIGN|282137204|MTE3|1|388|0.220000
      LD_XD_XN_IMM|282136764|SCALAR|1|362|0.200000
      LDP_XI_XJ_XN|282136760|SCALAR|1|362|0.200000
      VCONV|282137104|VECTOR|1|98|0.050000
      SET_FLAG|282137144|VECTOR|1|97|0.050000
      DCCI|282137256|FLOWCTRL|1|6|0.000000
      JUMP|282136940|FLOWCTRL|1|0|0.000000
      JUMPCMP|282136936|FLOWCTRL|1|0|0.000000

# A vector kernel in Ascend C. CANN 8.5.2. The six most expensive lines of the kernel's own file.
lines-simulation:
  tool: msprof op simulator
  source: "neo-pan/ascend-msprof-skill @568f21a, tests/fixtures/real_cann852_simulator_minimal (msprof op simulator)"
  chip: Ascend910B2
  core: core0.veccore0
  tables:
    code_exe: |
      code|call_count|cycles|running_time(us)
      kernel/kernel.cpp:54|763|18464|1.790000
      kernel/kernel.cpp:37|384|6272|1.070000
      kernel/kernel.cpp:11|44|4702|0.200000
      kernel/kernel.cpp:38|32|1760|0.980000
      kernel/kernel.cpp:23|11|1446|0.160000
      kernel/kernel.cpp:21|5|1325|0.150000
