# The site's header and search
"Error index": "错误索引"
"Nothing was found. Try fewer words.": "没有找到结果，请减少关键词再试。"
"That is too long to search for. Paste a whole log into the error index.": "内容太长，无法搜索。完整的日志请粘贴到错误索引页。"

# The error index's box
"Paste the whole log here to see its entry. It stays in your browser.": "把完整的日志粘贴到这里，即可看到对应的条目。日志只在你的浏览器里处理，不会上传。"
"The log shows:": "日志对应以下条目："
"That is over {limit:,} characters, which is the most that this box reads. Paste only the run that failed, or give the file to npulab explain.": "内容超过了 {limit:,} 个字符的上限。请只粘贴出错的那一次运行，或者把日志文件交给 npulab explain。"
