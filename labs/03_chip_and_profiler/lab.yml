title:
  en: Three mystery profiles
  zh: 三份待诊断的 Profiling 数据
introduction:
  en: >-
    Three kernels give the right values and take too long, each for a different reason. You get
    the profile first, with its findings removed, and the source only when you unfold it. Work out
    the bytes by hand, name the cause, and then test your diagnosis by fixing it. Allow about
    ten minutes for each.
  zh: >-
    三个核函数的结果都正确，但性能都有问题，原因各不相同。你先看到的是去掉了诊断项的 Profiling 数据，源码要自己展开。请先手算搬运量、判断原因，再动手修改来验证。每题大约十分钟。
exercises: [mystery_a, mystery_b, mystery_c]
