title:
  en: Three mystery profiles
  zh: 三份待破解的剖析结果
introduction:
  en: >-
    Three kernels give the right values and take too long, each for a different reason. You get
    the profile first, with its findings removed, and the source only when you unfold it. Work out
    the bytes with a pencil, name the cause, and then test your diagnosis by fixing it. Allow about
    ten minutes for each.
  zh: >-
    三个核函数的结果都对，却都太慢，原因各不相同。你先看到的是去掉了诊断项的剖析结果，源码要自己展开才看得到。请先手算字节数、说出原因，再动手修改，验证自己的判断。每题大约十分钟。
exercises: [mystery_a, mystery_b, mystery_c]
