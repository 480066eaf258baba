"Stopped while this line was running.": "已中断，当时正在运行这一行。"
"Stopped. Move a slider to go on.": "已中断。移动滑块可以继续。"
"The kernel or its launcher has changed since these sliders were made. Run this cell again to time the new one.": "创建这些滑块之后，核函数或它的启动函数已经改动。请重新运行本单元格，为新版本计时。"
"Run this cell to move the sliders.": "运行本单元格后才能移动滑块。"
