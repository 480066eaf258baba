title:
  en: Serving kernels
  zh: 推理服务算子
introduction:
  en: >-
    Three whole kernels, of about 30, 40 and 50 minutes. Each starts from a section of the chapter,
    and adds what a real model needs: rows longer than UB, a router with a bias, and a cache that
    frees its old pages. You get the signature and the launcher. The body and the grid are yours,
    and you may change the rest too.
  zh: >-
    三道题都要写出完整的核函数，分别约需 30、40 和 50 分钟。每道题以正文的一节为基础，再加上真实模型的需求：UB 放不下的长行、带偏置的路由、会回收旧页的 KV Cache。函数签名和启动函数已经给出，函数体和 grid 由你来写，其余部分也可以修改。
exercises: [smooth_quant, biased_gating, paged_window]
