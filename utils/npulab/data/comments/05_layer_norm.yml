"1. the mean": "1. 求均值"
"2. the variance": "2. 求方差"
"3. the result": "3. 算结果"
