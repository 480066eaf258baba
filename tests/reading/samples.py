"""Small files in the profiler's formats, with made-up figures that are easy to check by eye."""

import json

BASIC_HEADER = "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Current Freq,\n"
PIPES_HEADER = (
    "block_id,sub_block_id,aic_time(us),aic_cube_time(us),aic_cube_ratio,aic_scalar_time(us),"
    "aic_scalar_ratio,aic_mte2_time(us),aic_mte2_ratio,aiv_time(us),aiv_vec_time(us),aiv_vec_ratio,"
    "aiv_scalar_time(us),aiv_scalar_ratio,aiv_mte2_time(us),aiv_mte2_ratio,\n"
)
VECTOR_PIPES = (
    PIPES_HEADER
    + "0,vector0,NA,NA,NA,NA,NA,NA,NA,10.0,2.0,0.2,1.0,0.1,9.0,0.9,\n"
    + "1,vector0,NA,NA,NA,NA,NA,NA,NA,5.0,2.0,0.4,1.0,0.2,3.5,0.7,\n"
)
SUMMARY_HEADER = (
    "Device_id,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Block Dim,"
    "Mix Block Dim,Input Shapes,Input Data Types,Output Shapes,Output Data Types,aicore_time(us),"
    "aic_mac_time(us),aic_mac_ratio,aic_scalar_time(us),aic_scalar_ratio,aiv_time(us),"
    "aiv_vec_time(us),aiv_vec_ratio,aiv_scalar_time(us),aiv_scalar_ratio,cube_utilization(%)\n"
)
SUMMARY_ROWS = [
    '0,加法_kernel,加法_kernel,AI_VECTOR_CORE,1780000000000000.001\t,1200.5,40,0,"""8,16;16""",'
    'FLOAT;DT_BF16,"""8,16""",FLOAT,0.0,0.0,0.0,0.0,0.0,1000.0,250.0,0.25,100.0,0.1,0.0\n',
    '0,aclnnMm_MatMul,MatMul,AI_CORE,1780000000002000.004\t,20.25,20,0,"""4,4;4,4""",'
    'FLOAT16;FLOAT16,"""4,4""",FLOAT16,20.0,15.0,0.75,2.0,0.1,0.0,0.0,0.0,0.0,0.0,98.5\n',
    "0,attention,attention,MIX_AIC,1780000000003000.007\t,50.0,20,40,N/A,N/A,N/A,N/A,"
    "40.0,20.0,0.5,8.0,0.2,48.0,12.0,0.25,24.0,0.5,97.0\n",
    "0,hcom_allReduce_1,hcom_allReduce_,HCCL,1780000000004000.010\t,7.0,0,N/A,N/A,N/A,N/A,N/A,"
    "N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A,N/A\n",
]
SUMMARY = SUMMARY_HEADER + "".join(SUMMARY_ROWS)
STATISTIC = (
    "OP Type,Core Type,Count,Total Time(us),Max Time(us),Ratio(%)\n"
    "Sum,AI_VECTOR_CORE,4,10.0,7.0,40.0\nMatMul,AI_CORE,1,15.0,15.0,60.0\n"
)


def basic(name="gelu_kernel", kind="vector", duration=12.5, blocks=2):
    return f"{BASIC_HEADER}{name},{kind},{duration},{blocks},NA,1800,\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list | dict):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def opprof(folder, **launch):
    return write(folder, {"OpBasicInfo.csv": basic(**launch), "PipeUtilization.csv": VECTOR_PIPES})


def process(pid, name):
    return {"name": "process_name", "ph": "M", "pid": pid, "tid": 0, "args": {"name": name}}


def bar(name, pid, tid, ts, dur, **args):
    return {"name": name, "ph": "X", "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args}


TIMELINE = [
    process(1, "Ascend Hardware"),
    process(2, "CANN"),
    process(3, "Communication"),
    bar(
        "PROFILING_ENABLE", 1, 0, "1779999999999000.000", 0.02, **{"Task Type": "PLACE_HOLDER_SQE"}
    ),
    bar("attention", 1, 1, "1780000000003000.007", 50.0, **{"Task Type": "MIX_AIC"}),
    bar("加法_kernel", 1, 1, "1780000000000000.001", 1200.5, **{"Task Type": "KERNEL_AIVEC"}),
    bar("Node@launch", 2, 9, "1779999999999990.000", 8.0),
    bar("hcom_allReduce_1", 3, 0, "1780000000004000.010", 7.0),
    bar("Notify_Wait", 3, 1, "1780000000004001.000", 5.0),
]
