"The kernel that was running: {name}": "当时运行的核函数：{name}"
"To find the line in the kernel, use `npulab run SCRIPT`.": "要找出核函数中出错的那一行，请用 `npulab run SCRIPT`。"
