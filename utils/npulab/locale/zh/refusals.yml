"The compiler was stopped, since the time allowed had run out.": "规定的时间已到，编译器已被中止。"
