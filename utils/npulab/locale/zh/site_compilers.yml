"Building without the compiler of CANN {release}.": "缺少 CANN {release} 的编译器，继续构建。"
