package hub

import "strconv"

// DefaultRepo is the model that ranking is tuned and measured with.
const DefaultRepo = "sentence-transformers/all-MiniLM-L6-v2"

// MultilingualRepo is the model for queries in other languages than English.
const MultilingualRepo = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

// SentenceTransformer lists the files that the encoder reads, with the weights last. The two
// models above are pinned, so that neither a repository nor a mirror can change what users run.
func SentenceTransformer(repo string) Model {
	switch repo {
	case DefaultRepo:
		return Model{Repo: repo, Commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", Files: []File{
			{Name: "config.json", Size: 612, Sum: "72b987fd805cfa2b58c4c8c952b274a11bfd5a00"},
			{Name: "tokenizer.json", Size: 466247, Sum: "cb202bfe2e3c98645018a6d12f182a434c9d3e02"},
			{Name: "modules.json", Size: 349, Sum: "952a9b81c0bfd99800fabf352f69c7ccd46c5e43"},
			{Name: "1_Pooling/config.json", Size: 190, Sum: "d1514c3162bbe87b343f565fadc62e6c06f04f03"},
			{Name: "sentence_bert_config.json", Size: 53, Sum: "59d594003bf59880a884c574bf88ef7555bb0202"},
			{Name: "config_sentence_transformers.json", Size: 116, Sum: "fd1b291129c607e5d49799f87cb219b27f98acdf", Optional: true},
			{Name: "model.safetensors", Size: 90868376, Sum: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		}}
	case MultilingualRepo:
		return Model{Repo: repo, Commit: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", Files: []File{
			{Name: "config.json", Size: 645, Sum: "c06d5b49495f044e6380e68a60538be17a6bd5d1"},
			{Name: "tokenizer.json", Size: 9081518, Sum: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{Name: "modules.json", Size: 229, Sum: "f7640f94e81bb7f4f04daf1668850b38763a13d9"},
			{Name: "1_Pooling/config.json", Size: 190, Sum: "d1514c3162bbe87b343f565fadc62e6c06f04f03"},
			{Name: "sentence_bert_config.json", Size: 53, Sum: "5fd10429389515d3e5cccdeda08cae5fea1ae82e"},
			{Name: "config_sentence_transformers.json", Size: 122, Sum: "b974b349cb2d419ada11181750a733ff82f291ad", Optional: true},
			{Name: "model.safetensors", Size: 470641600, Sum: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		}}
	}
	return Model{Repo: repo, Files: []File{
		{Name: "config.json"},
		{Name: "tokenizer.json"},
		{Name: "modules.json", Optional: true},
		{Name: "1_Pooling/config.json", Optional: true},
		{Name: "sentence_bert_config.json", Optional: true},
		{Name: "config_sentence_transformers.json", Optional: true},
		{Name: "model.safetensors"},
	}}
}

// DefaultSize says how large a download the default model is.
func DefaultSize() string { return Size(DefaultRepo) }

// Size says how large a download a pinned model is.
func Size(repo string) string {
	var size int64
	for _, f := range SentenceTransformer(repo).Files {
		size += f.Size
	}
	return strconv.FormatInt((size+5e5)/1e6, 10) + " MB"
}
