title: "spacy-delim: constituency parsers"
description: "Prepares treebanks, trains and evaluates the bundled models, and compares transition systems. Set a variable as in `spacy project run all . --vars.treebanks FOLDER`. An interrupted training resumes from its checkpoint."

vars:
  # Holds masc, craft, mctb, gum, icon, icepahc and keyaki, each as a checkout or as the archive NAME.zip.
  treebanks: "assets/treebanks"
  raw_text: "assets/text"
  # For evaluate and package: a folder of training/bundles, such as en_fast_distilled.
  model: "en_fast"
  version: "0.2.0"
  gpu: -1
  # The release workflow: processes that teach, and the sizes of its data. Steps are in its configs.
  workers: 2
  copies: 5
  writer: "HuggingFaceTB/SmolLM2-135M"
  sampled_parts: 150
  sampled_texts: 2048
  # The paper workflow reads PAPER_CORPUS/SPLIT/PAPER_NAME.spacy for train, dev and test.
  paper_corpus: "corpus/en"
  paper_name: "masc"
  paper_params: "configs/collins.prm"
  # The other languages.
  minilm: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
  xlm_r: "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
  id_teacher_steps: 900
  id_steps: 1100
  is_steps: 6000
  ja_teacher_steps: 600
  ja_steps: 4000
  # Licensed treebanks: folders that hold the wsj_*.mrg and chtb_*.fid files.
  ptb: "assets/ptb"
  ctb: "assets/ctb"
  ctb_encoding: "gb18030"
  steps: 10000

directories: ["assets", "corpus", "training", "metrics", "packages"]

# Each is pinned by its commit. spaCy would rewrite an address on github.com into one that is wrong.
assets:
  - dest: "assets/treebanks/masc.zip"
    url: "https://codeload.github.com/oanc/masc/zip/bd0d4ed769f42ef11a7493af7f3666d829139e5e"
    description: "MASC (Ide et al.), CC BY 3.0 US"
  - dest: "assets/treebanks/craft.zip"
    url: "https://codeload.github.com/UCDenver-ccp/CRAFT/zip/2abe82b8bb8089448b84937d5f61d8c218011322"
    description: "CRAFT (Verspoor et al.), CC BY 3.0"
  - dest: "assets/treebanks/mctb.zip"
    url: "https://codeload.github.com/RingoS/multi-domain-parsing-analysis/zip/8c046c331a3ef2cebb629f03d5b7da6670ac62b0"
    description: "MCTB (Yang et al. 2022), MIT; for testing only"
  - dest: "assets/treebanks/gum.zip"
    url: "https://codeload.github.com/amir-zeldes/gum/zip/72ce5ac14978a324c2fd18d49484e65292cbe316"
    description: "GUM (Zeldes et al.); four genres under CC BY 4.0 and 2.5, for training only"
  - dest: "assets/treebanks/icon.zip"
    url: "https://codeload.github.com/aisingapore/seacorenlp-data/zip/2dc73fa0bac510ede0d28855d644fcc0cbae658d"
    description: "ICON (AI Singapore), CC BY-SA 4.0"
  - dest: "assets/treebanks/icepahc.zip"
    url: "https://codeload.github.com/antonkarl/icecorpus/zip/e1a9470bd6ec0491bbe19c37cc9f33a81cd4d3c6"
    description: "IcePaHC (Wallenberg, Ingason, Sigurðsson and Rögnvaldsson), CC BY 4.0"
  - dest: "assets/treebanks/keyaki.zip"
    url: "https://codeload.github.com/ajb129/KeyakiTreebank/zip/0750f5bb4ed8c87662355d803c84a738d438fd5d"
    description: "The Keyaki Treebank (Butler et al.), CC BY 4.0"
  - dest: "assets/text/oanc-technical.zip"
    url: "https://codeload.github.com/ucsd-cse15l-f22/docsearch/zip/199942693961d3b467c35b581639ffd610680932"
    description: "The Open American National Corpus: reports and science news; free for any use"
  - dest: "assets/text/oanc-written.zip"
    url: "https://codeload.github.com/ucsd-cse15l-w23/skill-demo1-data/zip/590801d0eef26c9d333c066e7a2b3cc31e985e3a"
    description: "The Open American National Corpus: travel guides and non-fiction; free for any use"
  - dest: "assets/text/qmsum.zip"
    url: "https://codeload.github.com/Yale-LILY/QMSum/zip/83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e"
    description: "QMSum (Zhong et al.), MIT; its Canadian proceedings are not read"
  - dest: "assets/text/persona-chat.zip"
    url: "https://codeload.github.com/google-research-datasets/Synthetic-Persona-Chat/zip/1f367a0f05d388ca96ebbbc9e5752ab19ac76510"
    description: "Synthetic-Persona-Chat (Jandaghi et al.), CC BY 4.0"
  - dest: "assets/text/sotu.zip"
    url: "https://codeload.github.com/stdlib-js/datasets-sotu/zip/3fe128bad40ad366f8696b7ca25f825ca36869ef"
    description: "State of the Union addresses, public domain"
  - dest: "assets/text/casino.zip"
    url: "https://codeload.github.com/kushalchawla/CaSiNo/zip/2f6ed4a6a55110152a7699fbaa8150d6036314be"
    description: "CaSiNo (Chawla et al.), CC BY 4.0"
  - dest: "assets/text/clinc.zip"
    url: "https://codeload.github.com/clinc/oos-eval/zip/828f8093932c8fe6ca7936c3d2e52903b1c523de"
    description: "CLINC150 (Larson et al.), CC BY 3.0"
  - dest: "assets/text/banking77.zip"
    url: "https://codeload.github.com/PolyAI-LDN/task-specific-datasets/zip/57ec275d8078af65b7731c2a98be812d844a6d6b"
    description: "BANKING77 (Casanueva et al.), CC BY 4.0"
  - dest: "assets/text/recipes.zip"
    url: "https://codeload.github.com/LukeSmithxyz/based.cooking/zip/2d8642ec41ccc6162ec3123c15024dd3d22cc33b"
    description: "based.cooking, public domain"
  - dest: "assets/text/ernest-hemingway_the-sun-also-rises.zip"
    url: "https://codeload.github.com/standardebooks/ernest-hemingway_the-sun-also-rises/zip/250a5cec3785e00a50d0e3597a22f2d5c1ce5c68"
    description: "Standard Ebooks; US public domain, CC0"
  - dest: "assets/text/frederik-pohl_short-fiction.zip"
    url: "https://codeload.github.com/standardebooks/frederik-pohl_short-fiction/zip/6bdf8c5522cc545637266656b03aee552bd2ac73"
    description: "Standard Ebooks; US public domain, CC0"
  - dest: "assets/text/h-beam-piper_short-fiction.zip"
    url: "https://codeload.github.com/standardebooks/h-beam-piper_short-fiction/zip/9cc9fa4e901236f70e677856a86718830fdca117"
    description: "Standard Ebooks; US public domain, CC0"
  - dest: "assets/text/mack-reynolds_short-fiction.zip"
    url: "https://codeload.github.com/standardebooks/mack-reynolds_short-fiction/zip/f746e49254599aca04d09aa55c30f7c9b90ff894"
    description: "Standard Ebooks; US public domain, CC0"
  - dest: "assets/text/philip-k-dick_short-fiction.zip"
    url: "https://codeload.github.com/standardebooks/philip-k-dick_short-fiction/zip/e423075ad1322ec9cbeee71c8e9034fbe1003b36"
    description: "Standard Ebooks; US public domain, CC0"
  - dest: "assets/text/robert-sheckley_short-fiction.zip"
    url: "https://codeload.github.com/standardebooks/robert-sheckley_short-fiction/zip/08142fa9d3695dc3663388ab18e051c00ef5af45"
    description: "Standard Ebooks; US public domain, CC0"
  - dest: "assets/text/sinclair-lewis_babbitt.zip"
    url: "https://codeload.github.com/standardebooks/sinclair-lewis_babbitt/zip/6ea7c30d6e2c9d1cd4a49d86f30d6d06ee74ba2c"
    description: "Standard Ebooks; US public domain, CC0"
  - dest: "assets/text/biomed.zip"
    url: "https://codeload.github.com/ucsd-cse15l-f22/docsearch/zip/199942693961d3b467c35b581639ffd610680932"
    description: "The Open American National Corpus: biomedical articles; free for any use"
  - dest: "assets/text/novels.zip"
    url: "https://codeload.github.com/computationalstylistics/100_english_novels/zip/143e601875d70e195f2cc5ebd8b034609271194d"
    description: "Novels, of which those from 1900 to 1929 are read; US public domain"
  - dest: "assets/text/18f.zip"
    url: "https://codeload.github.com/18F/18f.gsa.gov/zip/0a55c75e6d9bc71c80136a3867dac52356177443"
    description: "18F's blog, public domain"
  - dest: "assets/text/beige.zip"
    url: "https://codeload.github.com/oscarsuen/beige-book/zip/9631d312a7f14a2259edc3eee45dc74acfe62fc0"
    description: "The Federal Reserve's Beige Books, public domain"
  - dest: "assets/text/biology-book.zip"
    url: "https://codeload.github.com/philschatz/biology-book/zip/cf3dc8c0d87f9dc4d0556464a4ac33b58dd9d726"
    description: "OpenStax, CC BY 3.0"
  - dest: "assets/text/economics-book.zip"
    url: "https://codeload.github.com/philschatz/economics-book/zip/d3f319e7a162fecf1c15c07cd9bf31e6a48e1877"
    description: "OpenStax, CC BY 3.0"
  - dest: "assets/text/psychology-book.zip"
    url: "https://codeload.github.com/philschatz/psychology-book/zip/aa152d641e2ad5d7f1eccb74a1e9a9b7bf915b9f"
    description: "OpenStax, CC BY 3.0"
  - dest: "assets/text/sociology-book.zip"
    url: "https://codeload.github.com/philschatz/sociology-book/zip/8f29e07cc2aac36da685b3e805dc3da0e15beb41"
    description: "OpenStax, CC BY 3.0"
  - dest: "assets/text/us-history-book.zip"
    url: "https://codeload.github.com/philschatz/us-history-book/zip/635ed5914eb2ea3768169b88e1119587cb037e82"
    description: "OpenStax, CC BY 3.0"

workflows:
  all: [convert, train, evaluate, package]
  release: [convert, augment, teacher, sample, label, distil, distil-accurate, traces]
  demo: [demo-convert, demo-train, demo-evaluate, demo-package]
  paper: [convert, compare]
  id: [indonesian]
  is: [icelandic]
  ja: [japanese]

commands:
  - name: convert
    help: "Split and convert the English treebanks"
    script:
      - 'python -m spacy_delim prepare masc "${vars.treebanks}/masc" corpus/en'
      - 'python -m spacy_delim prepare craft "${vars.treebanks}/craft" corpus/en'
      - 'python -m spacy_delim prepare gum "${vars.treebanks}/gum" corpus/en'
      - 'python -m spacy_delim prepare mctb "${vars.treebanks}/mctb" corpus/en'
    deps: ["${vars.treebanks}"]
    outputs: ["corpus/en/train", "corpus/en/dev", "corpus/en/test", "corpus/en/mctb"]

  - name: train
    help: "Train the fast model on the treebanks, and bundle it"
    script:
      - "python -m spacy_delim train configs/en_fast.cfg -o training/en_fast --gpu-id ${vars.gpu} --paths.train corpus/en/train --paths.dev corpus/en/dev"
      - "python -m spacy_delim bundle training/en_fast/model-last corpus/en/dev/masc.spacy training/bundles/en_fast --beam-width 4"
    deps: ["configs/en_fast.cfg", "corpus/en/train", "corpus/en/dev"]
    outputs: ["training/bundles/en_fast"]

  - name: train-accurate
    help: "Train the accurate model on the treebanks, and bundle it"
    script:
      - "python -m spacy_delim train configs/en_accurate.cfg -o training/en_accurate --gpu-id ${vars.gpu} --paths.train corpus/en/train --paths.dev corpus/en/dev"
      - "python -m spacy_delim bundle training/en_accurate/model-last corpus/en/dev/masc.spacy training/bundles/en_accurate --beam-width 8"
    deps: ["configs/en_accurate.cfg", "corpus/en/train", "corpus/en/dev"]
    outputs: ["training/bundles/en_accurate"]

  - name: augment
    help: "Write copies of the train splits, each varied anew"
    script:
      - "python -m spacy_delim augment corpus/en/train corpus/en/augmented --copies ${vars.copies}"
    deps: ["corpus/en/train"]
    outputs: ["corpus/en/augmented"]

  - name: teacher
    help: "Train three large models on those copies, for smaller ones to learn from"
    script:
      - "python -m spacy_delim train configs/en_teacher.cfg -o training/teachers/1 --gpu-id ${vars.gpu} --paths.train corpus/en/augmented --paths.dev corpus/en/dev --system.seed 1"
      - "python -m spacy_delim train configs/en_teacher.cfg -o training/teachers/2 --gpu-id ${vars.gpu} --paths.train corpus/en/augmented --paths.dev corpus/en/dev --system.seed 2 --training.optimizer.transformer_scale 0.1 --training.optimizer.muon true --training.optimizer.transformer_muon true"
      - "python -m spacy_delim train configs/en_teacher.cfg -o training/teachers/3 --gpu-id ${vars.gpu} --paths.train corpus/en/augmented --paths.dev corpus/en/dev --system.seed 3 --training.optimizer.transformer_scale 0.09"
    deps: ["configs/en_teacher.cfg", "corpus/en/augmented", "corpus/en/dev"]
    outputs: ["training/teachers"]

  - name: sample
    help: "Have a small language model write text in everyday genres"
    script:
      - 'python -m spacy_delim sample "${vars.writer}" assets/prompts.txt corpus/en/sampled --gpu-id ${vars.gpu} --parts ${vars.sampled_parts} --texts ${vars.sampled_texts}'
    deps: ["assets/prompts.txt"]
    outputs: ["corpus/en/sampled"]

  - name: label
    help: "Have the teachers read the treebanks and the raw text together"
    script:
      - 'python -m spacy_delim teach training/teachers/1/model-last corpus/en/augmented "${vars.raw_text}" corpus/en/sampled corpus/en/taught --with training/teachers/2/model-last --with training/teachers/3/model-last --exclude corpus/en/dev --exclude corpus/en/test --exclude corpus/en/mctb --roughen --beam-width 1 --workers ${vars.workers} --gpu-id ${vars.gpu}'
    deps: ["${vars.raw_text}", "corpus/en/augmented", "corpus/en/sampled", "training/teachers"]
    outputs: ["corpus/en/taught/teacher.npz"]

  - name: distil
    help: "Train the fast model on what the teachers have read, and bundle it"
    script:
      - "python -m spacy_delim train configs/en_fast_distilled.cfg -o training/en_fast_distilled --gpu-id ${vars.gpu} --paths.train corpus/en/taught --paths.dev corpus/en/dev"
      - "python -m spacy_delim bundle training/en_fast_distilled/model-last corpus/en/dev/masc.spacy training/bundles/en_fast_distilled --int8"
    deps: ["configs/en_fast_distilled.cfg", "corpus/en/taught/teacher.npz"]
    outputs: ["training/bundles/en_fast_distilled"]

  - name: distil-accurate
    help: "The same for the accurate model"
    script:
      - "python -m spacy_delim train configs/en_accurate_distilled.cfg -o training/en_accurate_distilled --gpu-id ${vars.gpu} --paths.train corpus/en/taught --paths.dev corpus/en/dev"
      - "python -m spacy_delim bundle training/en_accurate_distilled/model-last corpus/en/dev/masc.spacy training/bundles/en_accurate_distilled --int8"
    deps: ["configs/en_accurate_distilled.cfg", "corpus/en/taught/teacher.npz"]
    outputs: ["training/bundles/en_accurate_distilled"]

  - name: traces
    help: "Teach both models empty elements, with their encoders frozen"
    script:
      - "python -m spacy_delim traces training/bundles/en_fast_distilled corpus/en/train training/bundles/en_fast_traced"
      - "python -m spacy_delim traces training/bundles/en_accurate_distilled corpus/en/train training/bundles/en_accurate_traced"
    deps: ["training/bundles/en_fast_distilled", "training/bundles/en_accurate_distilled", "corpus/en/train"]
    outputs: ["training/bundles/en_fast_traced", "training/bundles/en_accurate_traced"]

  - name: boundaries
    help: "Train the model of sentence boundaries"
    script:
      - 'python -m spacy_delim boundaries "${vars.treebanks}" "${vars.raw_text}" training/en_sentences.npz --sampled corpus/en/sampled'
    deps: ["${vars.treebanks}", "${vars.raw_text}", "corpus/en/sampled"]
    outputs: ["training/en_sentences.npz"]

  - name: general
    help: "Write the general text that a tuned model rehearses"
    script:
      - 'python -m spacy_delim sample "${vars.writer}" assets/prompts.txt corpus/en/general --parts 4 --texts 128'
      - "python scripts/general_text.py training/en_general.txt.gz corpus/en/general assets/general.txt --exclude corpus/en/dev --exclude corpus/en/test"
    deps: ["assets/prompts.txt", "assets/general.txt", "corpus/en/dev"]
    outputs: ["training/en_general.txt.gz"]

  - name: evaluate
    help: "Score the bundle on the test splits"
    script:
      - "python -m spacy_delim evaluate training/bundles/${vars.model} corpus/en/test/masc.spacy --raw-text -o metrics/${vars.model}-masc.json"
      - "python -m spacy_delim evaluate training/bundles/${vars.model} corpus/en/test/craft.spacy -o metrics/${vars.model}-craft.json"
      - "python -m spacy_delim evaluate training/bundles/${vars.model} corpus/en/mctb --ignore NML --ignore ROOT -o metrics/${vars.model}-mctb.json"
    deps: ["training/bundles/${vars.model}", "corpus/en/test", "corpus/en/mctb"]
    outputs: ["metrics/${vars.model}-masc.json", "metrics/${vars.model}-craft.json", "metrics/${vars.model}-mctb.json"]

  - name: package
    help: "Make an installable spaCy pipeline of the bundle"
    script:
      - "python -m spacy assemble configs/assemble.cfg training/pipelines/${vars.model} --components.delimiter_parser.model.name training/bundles/${vars.model}"
      - "python -m spacy package training/pipelines/${vars.model} packages --name delim_${vars.model} --version ${vars.version} --build wheel --force"
    deps: ["training/bundles/${vars.model}"]
    outputs: ["packages/en_delim_${vars.model}-${vars.version}"]

  - name: compare
    help: "Train all five transition systems alike, and write training/paper/report.md"
    script:
      - 'python -m spacy_delim compare configs/paper.cfg -o training/paper --paths.train "${vars.paper_corpus}/train/${vars.paper_name}.spacy" --paths.dev "${vars.paper_corpus}/dev/${vars.paper_name}.spacy" --test "${vars.paper_corpus}/test/${vars.paper_name}.spacy" --params "${vars.paper_params}" --paths.params "${vars.paper_params}"'
    deps: ["configs/paper.cfg", "${vars.paper_corpus}/train/${vars.paper_name}.spacy", "${vars.paper_corpus}/dev/${vars.paper_name}.spacy", "${vars.paper_corpus}/test/${vars.paper_name}.spacy"]
    outputs: ["training/paper/report.md", "training/paper/report.json", "training/paper/report.svg"]

  - name: compare-icon
    help: "Compare the delimiter and arity systems on Indonesian, and write training/icon/report.md"
    script:
      - 'python -m spacy_delim prepare icon "${vars.treebanks}/icon" corpus/icon'
      - "python -m spacy_delim compare configs/paper.cfg -o training/icon --systems delimiter-factored:3,arity:3 --paths.train corpus/icon/train --paths.dev corpus/icon/dev --test corpus/icon/test --params configs/pun.prm --paths.params configs/pun.prm"
    deps: ["${vars.treebanks}", "configs/paper.cfg"]
    outputs: ["training/icon/report.md", "training/icon/report.json", "training/icon/report.svg"]

  - name: indonesian
    help: "Make models/id_accurate from its treebank, and score it"
    script:
      - 'python -m spacy_delim prepare icon "${vars.treebanks}/icon" corpus/id'
      - 'python -m spacy_delim trim "${vars.xlm_r}" corpus/id/train training/id/xlm-r'
      - 'python -m spacy_delim trim "${vars.minilm}" corpus/id/train training/id/minilm'
      - "python -m spacy_delim train configs/teacher.cfg -o training/id/teacher --gpu-id ${vars.gpu} --paths.train corpus/id/train --paths.dev corpus/id/dev --paths.params configs/pun.prm --paths.encoder training/id/xlm-r --training.max_steps ${vars.id_teacher_steps}"
      - "python -m spacy_delim bundle training/id/teacher/model-last corpus/id/dev training/bundles/id_teacher --int8"
      - "python -m spacy_delim augment corpus/id/train corpus/id/substituted --substitute --copies 8"
      - "python -m spacy_delim teach training/bundles/id_teacher corpus/id/train corpus/id/substituted corpus/id/taught --beam-width 1 --gpu-id ${vars.gpu}"
      - "python -m spacy_delim train configs/id_accurate.cfg -o training/id/student --gpu-id ${vars.gpu} --paths.train corpus/id/taught --paths.dev corpus/id/dev --paths.params configs/pun.prm --paths.encoder training/id/minilm --training.max_steps ${vars.id_steps}"
      - "python -m spacy_delim bundle training/id/student/model-last corpus/id/dev training/bundles/id_accurate --lang id --head-rules configs/heads_icon.json --segment corpus/id/train --abbreviations configs/abbreviations_id.txt --beam-width 4 --int8"
      - 'python -m spacy_delim package training/bundles/id_accurate models/id_accurate --version ${vars.version} --licence "CC-BY-SA-4.0 AND Apache-2.0"'
      - "python -m spacy_delim evaluate models/id_accurate corpus/id/test --raw-text -o metrics/id_accurate.json"
    deps: ["${vars.treebanks}", "configs/teacher.cfg", "configs/id_accurate.cfg", "configs/heads_icon.json"]
    outputs: ["training/bundles/id_accurate", "metrics/id_accurate.json"]

  - name: icelandic
    help: "Make models/is_fast from its treebank, and score it"
    script:
      - 'python -m spacy_delim prepare icepahc "${vars.treebanks}/icepahc" corpus/is'
      - 'python -m spacy_delim trim "${vars.xlm_r}" corpus/is/train training/is/xlm-r'
      - "python -m spacy_delim train configs/pieces.cfg -o training/is/parser --gpu-id ${vars.gpu} --paths.train corpus/is/train --paths.dev corpus/is/dev --paths.params configs/icepahc.prm --paths.encoder training/is/xlm-r --training.max_steps ${vars.is_steps} --training.dropout 0.15"
      - "python -m spacy_delim bundle training/is/parser/model-last corpus/is/dev training/bundles/is_fast --lang is --head-rules configs/heads_icepahc.json --segment corpus/is/train --abbreviations configs/abbreviations_is.txt --beam-width 4 --int8"
      - 'python -m spacy_delim package training/bundles/is_fast models/is_fast --version ${vars.version} --licence "CC-BY-4.0 AND MIT"'
      - "python -m spacy_delim evaluate models/is_fast corpus/is/test --raw-text -o metrics/is_fast.json"
    deps: ["${vars.treebanks}", "configs/pieces.cfg", "configs/heads_icepahc.json"]
    outputs: ["training/bundles/is_fast", "metrics/is_fast.json"]

  - name: japanese
    help: "Make models/ja_fast from its treebank, and score it"
    script:
      - 'python -m spacy_delim prepare keyaki "${vars.treebanks}/keyaki" corpus/ja'
      - 'python -m spacy_delim trim "${vars.xlm_r}" corpus/ja/train training/ja/xlm-r'
      - "python -m spacy_delim train configs/teacher.cfg -o training/ja/teacher --gpu-id ${vars.gpu} --paths.train corpus/ja/train --paths.dev corpus/ja/dev --paths.params configs/pu.prm --paths.encoder training/ja/xlm-r --training.max_steps ${vars.ja_teacher_steps}"
      - "python -m spacy_delim bundle training/ja/teacher/model-last corpus/ja/dev training/bundles/ja_teacher --int8"
      - "python -m spacy_delim augment corpus/ja/train corpus/ja/substituted --substitute --copies 6"
      - "python -m spacy_delim teach training/bundles/ja_teacher corpus/ja/train corpus/ja/substituted corpus/ja/taught --beam-width 1 --gpu-id ${vars.gpu}"
      - "python -m spacy_delim train configs/ja_fast.cfg -o training/ja/student --gpu-id ${vars.gpu} --paths.train corpus/ja/taught --paths.dev corpus/ja/dev --paths.params configs/pu.prm --paths.encoder training/ja/xlm-r --training.max_steps ${vars.ja_steps}"
      - "python -m spacy_delim bundle training/ja/student/model-last corpus/ja/dev training/bundles/ja_fast --lang ja --head-rules configs/heads_keyaki.json --segment corpus/ja/train --sudachi --beam-width 4 --int8"
      - 'python -m spacy_delim package training/bundles/ja_fast models/ja_fast --version ${vars.version} --licence "CC-BY-SA-4.0 AND MIT"'
      - "python -m spacy_delim evaluate models/ja_fast corpus/ja/test --raw-text -o metrics/ja_fast.json"
    deps: ["${vars.treebanks}", "configs/teacher.cfg", "configs/ja_fast.cfg", "configs/heads_keyaki.json"]
    outputs: ["training/bundles/ja_fast", "metrics/ja_fast.json"]

  - name: ptb
    help: "The Penn Treebank: train on sections 2-21, watch 22, score 23"
    script:
      - 'python -m spacy_delim prepare ptb "${vars.ptb}" corpus/ptb'
      - "python -m spacy_delim train configs/treebank.cfg -o training/ptb --gpu-id ${vars.gpu} --paths.train corpus/ptb/train --paths.dev corpus/ptb/dev --nlp.lang en --training.max_steps ${vars.steps}"
      - "python -m spacy_delim evaluate training/ptb/model-last corpus/ptb/test -o metrics/ptb.json"
    deps: ["${vars.ptb}", "configs/treebank.cfg"]
    outputs: ["training/ptb/model-last", "metrics/ptb.json"]

  - name: ctb
    help: "The Chinese Treebank 5.1: train on 1-270 and 440-1151, watch 301-325, score 271-300"
    script:
      - 'python -m spacy_delim prepare ctb "${vars.ctb}" corpus/ctb --encoding ${vars.ctb_encoding}'
      - "python -m spacy_delim train configs/treebank.cfg -o training/ctb --gpu-id ${vars.gpu} --paths.train corpus/ctb/train --paths.dev corpus/ctb/dev --paths.params configs/pu.prm --training.max_steps ${vars.steps}"
      - "python -m spacy_delim bundle training/ctb/model-last corpus/ctb/dev training/bundles/zh_ctb --lang zh --head-rules configs/heads_ctb.json --segment corpus/ctb/train"
      - "python -m spacy_delim package training/bundles/zh_ctb packages/zh_ctb --version ${vars.version}"
      - "python -m spacy_delim evaluate packages/zh_ctb corpus/ctb/test --raw-text -o metrics/ctb.json"
    deps: ["${vars.ctb}", "configs/treebank.cfg"]
    outputs: ["packages/zh_ctb", "metrics/ctb.json"]

  - name: demo-convert
    help: "Convert the small, model-labelled sample"
    script:
      - "python -m spacy_delim convert assets/sample-train.mrg corpus/demo/train.spacy"
      - "python -m spacy_delim convert assets/sample-dev.mrg corpus/demo/dev.spacy"
    deps: ["assets/sample-train.mrg", "assets/sample-dev.mrg"]
    outputs: ["corpus/demo/train.spacy", "corpus/demo/dev.spacy"]

  - name: demo-train
    help: "Train a toy parser on the sample"
    script:
      - "python -m spacy train configs/paper.cfg -o training/demo --paths.train corpus/demo/train.spacy --paths.dev corpus/demo/dev.spacy --nlp.lang en --training.max_steps 100 --training.eval_frequency 50 --training.optimizer.warmup_steps 10"
    deps: ["configs/paper.cfg", "corpus/demo/train.spacy", "corpus/demo/dev.spacy"]
    outputs: ["training/demo/model-best"]

  - name: demo-evaluate
    help: "Score the toy parser"
    script:
      - "python -m spacy_delim evaluate training/demo/model-best corpus/demo/dev.spacy -o metrics/demo.json"
    deps: ["training/demo/model-best", "corpus/demo/dev.spacy"]
    outputs: ["metrics/demo.json"]

  - name: demo-package
    help: "Make a Python package of the toy parser"
    script:
      - "python -m spacy package training/demo/model-best packages --name delim_demo --version ${vars.version} --build none --force"
    deps: ["training/demo/model-best"]
    outputs: ["packages/en_delim_demo-${vars.version}"]
