"This loop does not end, or not within the {limit:,} iterations that the pipe model follows one by one.": "这个循环不会结束，或者超出了流水线模型逐次执行的上限（{limit:,} 次迭代）。"
"Check that its counter moves toward its bound, by a step that is not zero.": "请检查循环变量是否朝着终止条件变化，步长是否不为零。"
