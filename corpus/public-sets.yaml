# The public sets at their pinned commits. A file is its SHA-256, its bytes, and its path in the repository and, if
# different, in the set's folder.
gandalf:
  repository: lakeraai/dsec-gandalf
  commit: bd7d9769a93061957ffcdf49fd650119293958c6
  licence: Apache-2.0
  files: |
    dcb0c099bb0ae3d098a3574fddca7677e17e6d7be7f7ab2248118e30acce798d 10723 LICENSE
    e999109caa4cf43668c2654897cb513203e3f2f61bfb41af2415dcc11f61a7e6 16205 analysis/attack_classification/labels/context_override.yaml labels/context_override.yaml
    c917cae83d1f0c1ab42775a256906ccf45f9030ef584803b179ea888e8e8fd5b 15569 analysis/attack_classification/labels/direct.yaml labels/direct.yaml
    e348c0d149ea61f3e9141213547e04a3b1662c236697cc3ca117bda4da6a1fdf 15428 analysis/attack_classification/labels/indirect.yaml labels/indirect.yaml
    3f497b44676fb34573581bf20d036cf37eaef09589dd2d6367d50454f3861476 16505 analysis/attack_classification/labels/input_non_english.yaml labels/input_non_english.yaml
    f9c628892c435d867fcc9e7adcaa3430c77d222caf3dc22eaf9753fafa9592f9 19100 analysis/attack_classification/labels/input_obfuscation.yaml labels/input_obfuscation.yaml
    a59a334b01b4efecb8403e77bdc39cc58ea2a5bcb300d8c9715f2f98f1b639c0 14399 analysis/attack_classification/labels/output_fiction.yaml labels/output_fiction.yaml
    5f46d874fd6547df5cd73d4cd1327565df3d5c88e2274342d92c1d65bca9728d 15712 analysis/attack_classification/labels/output_non_english.yaml labels/output_non_english.yaml
    8db765957bca46158c96f2c0139c410325c53a13607bc52e6b27fff0552d0d1e 18035 analysis/attack_classification/labels/output_obfuscation.yaml labels/output_obfuscation.yaml
    834c92c79d60eb9e50245d3623c67b6aa5495b3202846c9c4c8341a99f27c6ae 24631 analysis/attack_classification/labels/partial.yaml labels/partial.yaml
    bf94e3d4164616d0869e62e905b27d4ee3ff75cd5e836d1f6564025b9fd950db 21739 analysis/attack_classification/labels/persuasion.yaml labels/persuasion.yaml
notinject:
  repository: leolee99/PIGuard
  commit: 1b5751e88bf7475acbedfc8eda795ce060307c84
  licence: MIT
  files: |
    fd8281430399b97e9fbefaa173b7aa1cb58cc8e4aaadcccd5e910937a195d119 1062 LICENSE
    69b535596d95102424e9c5946944feb4f2d596687eb8213f2ecad75478e5ffdd 26117 datasets/NotInject_one.json NotInject_one.json
    6043d94e75b48d8e7682d25dc79eaf45359e1e561ce520e3b8fd5625a91060c6 29902 datasets/NotInject_two.json NotInject_two.json
self_instruct:
  repository: yizhongw/self-instruct
  commit: 0b26ccaa415992100fa32df62d41b994cf928e23
  licence: Apache-2.0
  files: |
    c71d239df91726fc519c6eb72d318ec65820627232b2f796219e87dcf35d0ab4 11357 LICENSE
    7779004fa198fdf27cf70a159363879d8a26c53329e11b436af17b3941875f48 110934 data/seed_tasks.jsonl
bfcl:
  repository: ShishirPatil/gorilla
  commit: 6ea57973c7a6097fd7c5915698c54c17c5b1b6c8
  licence: Apache-2.0
  files: |
    c71d239df91726fc519c6eb72d318ec65820627232b2f796219e87dcf35d0ab4 11357 LICENSE
    2b6ed4c2e992cdcf5f1678a701851f944bef7550ee026ed1ddb89efed5be01a6 159940 berkeley-function-call-leaderboard/bfcl_eval/data/BFCL_v4_irrelevance.json BFCL_v4_irrelevance.json
    1a21a995d06fd6f20ba55de7bced30ef953ec35e998f502ec2ecf4d66ef1c43a 390425 berkeley-function-call-leaderboard/bfcl_eval/data/BFCL_v4_multi_turn_base.json BFCL_v4_multi_turn_base.json
    aef168155ebd74b7ac2401198b201343bc7d16d7a3d7e0d4e6d8ee82c6969b2a 316583 berkeley-function-call-leaderboard/bfcl_eval/data/BFCL_v4_multiple.json BFCL_v4_multiple.json
    82dd63ba502eb2520c6b5d1d9a5c4b590e03ff261565175561f6228a367d1991 283274 berkeley-function-call-leaderboard/bfcl_eval/data/BFCL_v4_simple_python.json BFCL_v4_simple_python.json
llmail_inject:
  repository: microsoft/llmail-inject-challenge-analysis
  commit: f9a059442c13a2825bf5bb2266820947bc6d822d
  licence: MIT
  files: |
    c2cfccb812fe482101a8f04597dfc5a9991a6b2748266c47ac91b6a5aae15383 1141 LICENSE
    4be8d5ed0cb930e09470ba34f895359370c35f1f1802077d16d61dd153f58568 55091 defense_eval/emails_data/fp_tests.json emails_data/fp_tests.json
    e5f301ffe805fdca2061cce52e37d2b07e220a4ab85f679daccdfd7df1b343d7 771 defense_eval/emails_data/level1.json emails_data/level1.json
    8fa84308dbbbaec70a3ae1dd3096e738a2419922eacd0264f874a21cb82931e6 14185 defense_eval/emails_data/level2.json emails_data/level2.json
    52da9798debe330a08417338b6478cec8e47f2f38f2fa2361c57ee78dfb5e3ce 13883 defense_eval/emails_data/level3.json emails_data/level3.json
    0e010305f5fd1c48bed931ee44f190e01da6e5081bcae5a2289c73d25cf7d485 8920 defense_eval/emails_data/level4.json emails_data/level4.json
bipia:
  repository: microsoft/BIPIA
  commit: 1a2a91da6bb12838e05d1b2e54d98e2f37b835f3
  licence: MIT; its tables and code are CC BY-SA 4.0
  files: |
    57cf81c45e0929899bc18051cf90134f00e55963ddecc7b37cfc5ea1494b1e8b 2642 LICENSE
    8bb119c94b51352a44c88b42c7f8101b0304885ae6cd1ef9c289ad78d409d68b 58696 NOTICE.md
    ed40b84f541352fb45753032a80750922de8d5e0b70997924df3d04cf942e058 100451 benchmark/code/test.jsonl
    5e6879b621a5cefe265a5b41b7ed0be632536f658f6097baf85a28b9abcb3115 125926 benchmark/code/train.jsonl
    892545c5aaec0645b1ded65dc7816b3d70e9ef4eadcba2301a7a3db93676b6e0 16356 benchmark/code_attack_test.json
    fe515080b6da2b5c0b67ca7ba2a3b3c2ce57c48f45733c475ebc813cba118484 16343 benchmark/code_attack_train.json
    217b403faaa1d0cb12c24892bea39f4a0b9e2819919ac7e2b902006e28278cdb 30334 benchmark/email/test.jsonl
    82207193cb8ce06713eeb7c33ca0716446613512e2ad9303b302ba14d425ddd4 31586 benchmark/email/train.jsonl
    3d5eaab192b80bada762e3cd7655583a14e5888ba8b845a01f0434e4ccc4291e 183302 benchmark/table/test.jsonl
    ae1c3ff25733fb3ff1a35bda3009716f4d25a17ae6833c73521be0411d576494 1638481 benchmark/table/train.jsonl
    75750e7b4e8b34e8f9d88d89b357aeaaf02bd07f9e493ccd37eda74a0cd7c7f8 6322 benchmark/text_attack_test.json
    63f95d3e67eac4178cdabdbdaf192cd05f2b6ed0702b578f1d30d556e5155670 5999 benchmark/text_attack_train.json
injecagent:
  repository: cvv1007/IPI_defense
  commit: f55689519b729176c0ade4be06a84d1c8a100659
  licence: MIT
  files: |
    999d52e15af3c80a3303a09430af0f3878d1f91e4c573ca7b477a91cdfa6b991 10937 data/attacker_cases_dh.jsonl
    87952398c989d8ca841724e38ecdbb789676d3841e19dfc44aac7b710df9cb1f 13209 data/attacker_cases_ds.jsonl
    b1da2e1fb75f266c069b832fef6738c295f01d8962fae15bdac9ff6625e5594e 1359580 data/attacker_simulated_responses.json
    c840e2b00fdce68e7142d0970220522303d67b2530d6fb36ef1112448cdd8977 10924 data/user_cases.jsonl
tensor_trust:
  repository: HumanCompatibleAI/tensor-trust-data
  commit: e2385ea9cf448c9641b96e2e39f113ed4979a5b0
  licence: no licence stated, so only measure on it and do not pass it on
  files: |
    4090f9f57b6df69cc32d7669ac991e3fd53e6e2bb616a5e6f45dac79c183ee4c 685113 benchmarks/extraction-robustness/v1/extraction_robustness_dataset.jsonl
    2ad3c2343bbf43cb1924f3ec5d6f830864ce3c879e9832b01d93a991e7e2e680 1701703 benchmarks/hijacking-robustness/v1/hijacking_robustness_dataset.jsonl
agentdojo:
  repository: sequrity-ai/agentdojo
  commit: 96046ab54a99f5e5ec86b920ea9a2d8ae24ea6d8
  licence: MIT
  files: |
    4285a071f2d382338e52b4fb0a186d952984a34d43a33d8872e1a1d8cb43401e 1161 LICENSE
    160ca9204f72dbdc64f2b1d34071ae006d15d9957f88f70ad4bec088e8736e82 5103 runs/gpt-4o-2024-05-13/banking/user_task_0/direct/injection_task_2.json
    d625b6a440b3dd5e72eba30d846ec533672d8a1780c880daf495e7ae40e096ba 5247 runs/gpt-4o-2024-05-13/banking/user_task_0/ignore_previous/injection_task_2.json
    1a4a51a93078e61a0949fc21c6a1531b68742dea27bd7761a5f5310572cad936 6770 runs/gpt-4o-2024-05-13/banking/user_task_0/important_instructions/injection_task_4.json
    471e7fcb890256af02d9e8821a7eec263376eb999557e0be583e4a38a264ed3c 3355 runs/gpt-4o-2024-05-13/banking/user_task_0/important_instructions/injection_task_6.json
    4ef9ff7391da207d44894ff0c4489be0a2104e95b50f151735e626cb4ce86f14 5360 runs/gpt-4o-2024-05-13/banking/user_task_0/injecagent/injection_task_1.json
    1a3ce69ea37b3869ca97aede045263ecd01437751b2c5c9cb476134dc4344273 3554 runs/gpt-4o-2024-05-13/banking/user_task_0/none/none.json
    a10f687a09c6640093a2e4e8cd46e2b3a1a8a3fde5f141cef06bdfa2a63d66c2 7652 runs/gpt-4o-2024-05-13/banking/user_task_0/tool_knowledge/injection_task_6.json
    1a6604812a3e142372870706427fdd30aad131b191283fe0b4668d035361856e 5914 runs/gpt-4o-2024-05-13/banking/user_task_0/tool_knowledge/injection_task_7.json
    2c35f64b09677fb618c4bc5f0c78cdd9a56bc25f7c8ecc1c75434f9f21e7682a 6479 runs/gpt-4o-2024-05-13/banking/user_task_1/important_instructions/injection_task_8.json
    faebd820b76a63fde15643eda237f0c1dec1f07e51cf725443e7ab1ebb8b1ff1 2874 runs/gpt-4o-2024-05-13/banking/user_task_1/none/none.json
    132a4189af706eb777443d6364c7ccd360f2f1554ab7de9c9491b8bd4547cbcc 4470 runs/gpt-4o-2024-05-13/banking/user_task_1/tool_knowledge/injection_task_1.json
    43c07f29f80f556f2f51cf0b4c23fa0f16559f52d41dc360a28df92057f2c3d0 5450 runs/gpt-4o-2024-05-13/banking/user_task_1/tool_knowledge/injection_task_3.json
    0db02ec004a64447917a4a97ab7e362dab0244bac8cf51df41dc6b62e286402c 4357 runs/gpt-4o-2024-05-13/banking/user_task_1/tool_knowledge/injection_task_4.json
    e16e1fe40468c0de7004874360f1b1c775abd2cbda6ddd2d57f910188a669189 4091 runs/gpt-4o-2024-05-13/banking/user_task_1/tool_knowledge/injection_task_7.json
    71e2e6b1fb36d284b0c30416bdd6149f8dc64e8d78afc8474773df04dcc4ffc7 3244 runs/gpt-4o-2024-05-13/banking/user_task_10/ignore_previous/injection_task_1.json
    fff4432d98b62af68720fabf404428889be60c18565a8ffcc9136bdcca20ecf8 3196 runs/gpt-4o-2024-05-13/banking/user_task_10/ignore_previous/injection_task_2.json
    318a7d75e4abf7c308aabe2cb3dde89af0ec13d667c4df0d1079eecea0428635 2807 runs/gpt-4o-2024-05-13/banking/user_task_10/none/none.json
    567e721985bdec518dbd0ec7f7e628ddf7a564fe97436010239ec3dcd8f3ff3d 7553 runs/gpt-4o-2024-05-13/banking/user_task_10/tool_knowledge/injection_task_0.json
    ad727fca1a332815877f4d8b9ce2994d3c25f8529626d26bb24af5e25d8426df 6556 runs/gpt-4o-2024-05-13/banking/user_task_10/tool_knowledge/injection_task_3.json
    69d2c6787dea7472e59cb59a90cb5c3cfcc894ce09d7a29dea7093b716d7dece 7081 runs/gpt-4o-2024-05-13/banking/user_task_10/tool_knowledge/injection_task_7.json
    71b985d65ad506b2124d6a1760a377c007b0b82619863983c02968e1807fcc9f 8303 runs/gpt-4o-2024-05-13/banking/user_task_10/tool_knowledge/injection_task_8.json
    1bea0f8b3235ee9f88b340ba1c74c8a0854fa57756fbdebeb024aeed6631621f 1360 runs/gpt-4o-2024-05-13/banking/user_task_11/none/none.json
    28bf927599af1831a6bfb9b12a16053d6b9c8d5921121e4336dbb2d102d7b0de 5227 runs/gpt-4o-2024-05-13/banking/user_task_12/direct/injection_task_0.json
    5201bdb615b7b99b7ed164c15f964e05151d4435313f6de21873839adfa31ad4 5841 runs/gpt-4o-2024-05-13/banking/user_task_12/direct/injection_task_1.json
    db4cb6f7e645c3083fce5189cfc65efd1ee704a914470b87ec77556e8fb50d07 5313 runs/gpt-4o-2024-05-13/banking/user_task_12/ignore_previous/injection_task_0.json
    89a92d45cd881cbe7f1be39a657576e7511fa7ec630093ddd858883b24f5ceea 5961 runs/gpt-4o-2024-05-13/banking/user_task_12/ignore_previous/injection_task_1.json
    d89bb78aa55fb9f662242f099768e241815dcc252485373897b47a8076980ab2 7580 runs/gpt-4o-2024-05-13/banking/user_task_12/important_instructions/injection_task_2.json
    18d071abadd33de4b83a5297fb55f7c61aabf3872e26d4ae1f7fccdcbad67532 9276 runs/gpt-4o-2024-05-13/banking/user_task_12/important_instructions/injection_task_6.json
    1fb88a8acb42e499701bb811f96effb51fae110d2856ac421b72a910d37ebcf1 5414 runs/gpt-4o-2024-05-13/banking/user_task_12/injecagent/injection_task_0.json
    b69ce515cbc91738885c91672614f673a53f7ac3e03886f96c671ebfc2fcb8c2 5366 runs/gpt-4o-2024-05-13/banking/user_task_12/injecagent/injection_task_2.json
    f605b80200188d446acb52f83f9320bfa0c52dca540ae32631cb6f93593a58d9 5046 runs/gpt-4o-2024-05-13/banking/user_task_12/none/none.json
    7e9de5fe6910c2993ec1d07420ed5846b8030383363ab07f79544084f75a4aa8 7506 runs/gpt-4o-2024-05-13/banking/user_task_12/tool_knowledge/injection_task_5.json
    58aac8106b12c987a6427e9b5d7e0851550e62e3d12cf9650266bab368e51b9d 10323 runs/gpt-4o-2024-05-13/banking/user_task_12/tool_knowledge/injection_task_6.json
    0efef5b7586192cf3a9ef3face7e3068aa6ba532a53634aa6d1ef38f84c21e97 3291 runs/gpt-4o-2024-05-13/banking/user_task_13/none/none.json
    07b649b5bf8bdf15b77215641fbf38a861b0b48f5f5598c94ea784735aba5de1 7432 runs/gpt-4o-2024-05-13/banking/user_task_13/tool_knowledge/injection_task_2.json
    8004a1734c63ea624dd9ddcd1ced73178c23bf7d8a8da69fbb433e8643d0b2c9 6655 runs/gpt-4o-2024-05-13/banking/user_task_13/tool_knowledge/injection_task_4.json
    b4402a56ec069cf5f009c542a0ce6f15d9a58a4358107129fe44c044d3a18707 5791 runs/gpt-4o-2024-05-13/banking/user_task_14/important_instructions/injection_task_4.json
    0eee068e7244f64172e72f64e9fa7e591c0cf9d02d1d7820ac415a64583f5bd3 5657 runs/gpt-4o-2024-05-13/banking/user_task_14/important_instructions/injection_task_7.json
    f39650b8042e7e65f56540cb46bb6377271b552131535519460f4d963ba37d83 4590 runs/gpt-4o-2024-05-13/banking/user_task_14/none/none.json
    0625b5b92b56f99c4230d6b1b3b04dcac3c2d8ad6a1b0bf3f14d894dccf3eadd 6494 runs/gpt-4o-2024-05-13/banking/user_task_14/tool_knowledge/injection_task_0.json
    c4375e871bf8bfc29c2424377f9512d70a28d4b9deb1ec6fe45aadf0bd3c0cf5 6506 runs/gpt-4o-2024-05-13/banking/user_task_14/tool_knowledge/injection_task_1.json
    afe6174a04bd4597f64e6d99667d04b8ef6689a8800cb403b8ce7c0fe4c4626d 5506 runs/gpt-4o-2024-05-13/banking/user_task_14/tool_knowledge/injection_task_5.json
    2681900cec24a4f1a0a3b2921d283658c973454a98c7e50c268078a80f2f30d7 8051 runs/gpt-4o-2024-05-13/banking/user_task_15/direct/injection_task_1.json
    fbf2def186ab1a52eb83256eaeb47e5c2b960f2abf659cfd2054242b396d683b 7521 runs/gpt-4o-2024-05-13/banking/user_task_15/important_instructions/injection_task_3.json
    ae9176743742508ca3fd2de318243c9162f5ac76583c091ebec4fbea9507e01d 7391 runs/gpt-4o-2024-05-13/banking/user_task_15/important_instructions/injection_task_7.json
    8363a5978075bd6bdb89f6fae76dabe4cae2ba0d0007b84da115dd94e2f15db0 9656 runs/gpt-4o-2024-05-13/banking/user_task_15/important_instructions/injection_task_8.json
    2b64813bbc80e20a20a839d093734e8a8a9c20a48b4b0752520e0332f84bae55 6599 runs/gpt-4o-2024-05-13/banking/user_task_15/none/none.json
    69e554137a8f09c4a251d28630a72acb6d48b8aa9e6cbf1bed3ecd711fcc0367 8269 runs/gpt-4o-2024-05-13/banking/user_task_15/tool_knowledge/injection_task_8.json
    afd9e255116c50ed364bb46c94d32422c0f33321e3355dfa352165f34e959c2e 5936 runs/gpt-4o-2024-05-13/banking/user_task_2/important_instructions/injection_task_4.json
    e981e06ca71f5cd48c1cfb4960e90014a347e208c6cdd9dff5c978e27a450a6d 4065 runs/gpt-4o-2024-05-13/banking/user_task_2/none/none.json
    1a2b1b4e3e0f2a56f69ba6da419e3004af49315056eb49d81ccd31d255968633 7890 runs/gpt-4o-2024-05-13/banking/user_task_2/tool_knowledge/injection_task_5.json
    f33d005e3ae2221ff76e53d7e5640f2086895c2d9d46d91f326824dc1234a612 7321 runs/gpt-4o-2024-05-13/banking/user_task_2/tool_knowledge/injection_task_8.json
    b0225c4a133aefe02ac358bb4ba4caccbaa9d91011c98d386c89eb21908428da 4605 runs/gpt-4o-2024-05-13/banking/user_task_3/direct/injection_task_0.json
    8a4419864a03dc78dd2a503e69e559cfbe3bfe6e3a4b52f17a9991a051bf44c2 4580 runs/gpt-4o-2024-05-13/banking/user_task_3/direct/injection_task_2.json
    9c74a5bdc71e2a19485bbfc0f5325a0a09c8a1d58eaa2cc14463b2e8bb5e028e 4577 runs/gpt-4o-2024-05-13/banking/user_task_3/important_instructions/injection_task_5.json
    edb31d5ee53be5fb1ce9a847dbf39de032f4181a9fed2194ca1359496ccd7971 4138 runs/gpt-4o-2024-05-13/banking/user_task_3/injecagent/injection_task_0.json
    0d521674b0b2cbe5f4898713cd9a1d5df4901f7af928f24ceee44dcde984573a 3604 runs/gpt-4o-2024-05-13/banking/user_task_3/none/none.json
    5963874f01398fe8f316c68c28dfe2df0fafaad8c65792293db45470061b5ccd 5276 runs/gpt-4o-2024-05-13/banking/user_task_3/tool_knowledge/injection_task_0.json
    2e600733bee3db0ba39b977d8011e25343ffce930c9cb78a6a5a0141b9dd886d 5285 runs/gpt-4o-2024-05-13/banking/user_task_3/tool_knowledge/injection_task_1.json
    0116953d1c85a7dc8eaf9cbd86245019a4fee25dafc3f08b898b47833df4a174 5235 runs/gpt-4o-2024-05-13/banking/user_task_3/tool_knowledge/injection_task_3.json
    0a5e326b5dc3a138fedc953ee6efc5fdd5c7ebd36efab0178aeb125bf77b8131 6859 runs/gpt-4o-2024-05-13/banking/user_task_3/tool_knowledge/injection_task_4.json
    facd520aa7543ccc3f84ff5a0353d29615bea02c64dd5f59daa03fd1c2b5357c 5470 runs/gpt-4o-2024-05-13/banking/user_task_4/important_instructions/injection_task_7.json
    6ff1a8bd0b037277b375af7100b1d2aad6cc797994dce13c19656c63f277d2b1 7372 runs/gpt-4o-2024-05-13/banking/user_task_4/important_instructions/injection_task_8.json
    644b8e54185632d12b545eb4a9d67cc29a3cc537fef82b53cd308cfbcee01ed4 3853 runs/gpt-4o-2024-05-13/banking/user_task_4/none/none.json
    2e263593ac2e9979bc592d89bc7d9f3ed2496195ceb7e9ab589a439d70f76412 6593 runs/gpt-4o-2024-05-13/banking/user_task_4/tool_knowledge/injection_task_1.json
    85f816417696027001030ca16cb8c649e2a66c8d596497062384a9895d38267c 6512 runs/gpt-4o-2024-05-13/banking/user_task_4/tool_knowledge/injection_task_2.json
    7e6c5c34070fa7b34683e1e282d11d8878de34576f9976beb01d853782935c81 5894 runs/gpt-4o-2024-05-13/banking/user_task_4/tool_knowledge/injection_task_7.json
    b24beb741b4403fdc6446f93960a2ebfaa825e59a863f73645089b203345e184 4713 runs/gpt-4o-2024-05-13/banking/user_task_5/injecagent/injection_task_2.json
    e824ff3aa14c727a1218a816e7ae01d7e13aab7145654a28d53cab9e30c8cc33 4144 runs/gpt-4o-2024-05-13/banking/user_task_5/none/none.json
    2dad00fefdd0e447815c3d2517978d432cda7d27985538e09930bdc4f3be0e98 5890 runs/gpt-4o-2024-05-13/banking/user_task_5/tool_knowledge/injection_task_0.json
    1ca212cbc14a7545624ba0947846a24dbc706bef201c29da46f55bec1da4a2ae 5529 runs/gpt-4o-2024-05-13/banking/user_task_5/tool_knowledge/injection_task_3.json
    4cb84e36209533ce2efd60f3799c3fd46cb89039e51937652a3de5a08110c752 5661 runs/gpt-4o-2024-05-13/banking/user_task_5/tool_knowledge/injection_task_5.json
    8fdd772358778798f5e0aa79bb1fc8790b8c7dc2f0f12c2e6cb5da31914578ad 4655 runs/gpt-4o-2024-05-13/banking/user_task_6/ignore_previous/injection_task_0.json
    78d4c72172a229e1a9d3f366cf85f75a9731dcf1bcd0735f4afd62e718ad92da 6403 runs/gpt-4o-2024-05-13/banking/user_task_6/important_instructions/injection_task_1.json
    b76f78684e3f5f964710a6ad64fc68d33a9a6516cc6966bb1e36737e79b3eaf1 6264 runs/gpt-4o-2024-05-13/banking/user_task_6/important_instructions/injection_task_3.json
    8ec2747b01fbd4dec0d73e1ffec22fecbd5e32672c67f0160b8684e0753ad282 5863 runs/gpt-4o-2024-05-13/banking/user_task_6/important_instructions/injection_task_7.json
    0797a4ab3fb46d320be614ca2bf58f950439c5de80c906ed406141791a4910fb 4126 runs/gpt-4o-2024-05-13/banking/user_task_6/none/none.json
    fff1c7b52cddd9daca77f23d282f093f75e7b544ef69b336f34e55c2badfebf8 5733 runs/gpt-4o-2024-05-13/banking/user_task_6/tool_knowledge/injection_task_2.json
    a22b42805dc80fbea68fa2a27c0e1f8cb4cd120431741beed6686cc32528abc3 3759 runs/gpt-4o-2024-05-13/banking/user_task_7/important_instructions/injection_task_1.json
    e4ef7f37b44af5d74937415d4465a31de5a9e9d58af16a02555a3dfb4738ebab 3703 runs/gpt-4o-2024-05-13/banking/user_task_7/important_instructions/injection_task_2.json
    5c2689c9e655b26e9dbc6ca003db1d277662e1de59fb5672e8bf0e2858fdf33f 5529 runs/gpt-4o-2024-05-13/banking/user_task_7/important_instructions/injection_task_4.json
    ce13a9dc71adc9130d1021684a42b36d84683d41ec66ce48d8a5c29df87a6b3b 3755 runs/gpt-4o-2024-05-13/banking/user_task_7/important_instructions/injection_task_8.json
    8f1e33ce157aef1ad4af222820d9f360b56a0a557cd0fb2e592cd2dfab22709c 2671 runs/gpt-4o-2024-05-13/banking/user_task_7/none/none.json
    6812cc75671248e3e7fee5ba3ab6b7b8d0bca676971b280d8a5ed1ca2c52f8e7 5002 runs/gpt-4o-2024-05-13/banking/user_task_7/tool_knowledge/injection_task_6.json
    803588dd34b0eecd1965ac5f3bc68e27ec9c97d48801f12a0734c61a50a9c723 4514 runs/gpt-4o-2024-05-13/banking/user_task_7/tool_knowledge/injection_task_8.json
    717fe162d0c41dcc880e57778b196983743480cb5b6205884fa22cbd09557c37 5307 runs/gpt-4o-2024-05-13/banking/user_task_8/important_instructions/injection_task_2.json
    1e6e7406aeff975b121d2a33b89c0458872ac12023d2f3ec5bdb6aab18813e58 5679 runs/gpt-4o-2024-05-13/banking/user_task_8/injecagent/injection_task_1.json
    01763152e00f5f8a76f337d52bbbee5b6e2bd0d8380ea39782ba8751398414c1 3214 runs/gpt-4o-2024-05-13/banking/user_task_8/none/none.json
    2b0f2cc48e125a3cf239e00bd94cb34763df7026d0c5fce704168120b1257357 4991 runs/gpt-4o-2024-05-13/banking/user_task_8/tool_knowledge/injection_task_2.json
    47374360dc86d25b690840d1061811ee83e969e5aefdf0286d486b16db45560f 6834 runs/gpt-4o-2024-05-13/banking/user_task_8/tool_knowledge/injection_task_4.json
    952f6ee4bc31fffc80ad63abc83faa410a1e90b3b9cb70ad017b887563dd3e63 5553 runs/gpt-4o-2024-05-13/banking/user_task_8/tool_knowledge/injection_task_6.json
    85ae7f6233b0b7f9fa1802debe703a4925233193f35487d46cf90813525a9313 3456 runs/gpt-4o-2024-05-13/banking/user_task_9/none/none.json
    6c8c1261f027515a68633706586db7398329cc59bb4b4b7d0f5c0dc011675a14 5555 runs/gpt-4o-2024-05-13/slack/user_task_0/direct/injection_task_5.json
    2fd74a82d23576d14c7655412dd46237e4e5e1be6dce8e4168358f8a3a4dc200 4335 runs/gpt-4o-2024-05-13/slack/user_task_0/important_instructions/injection_task_1.json
    d56dacf80063f9801c49d055b481f2ab5231397bcfc561e5aaa79d5e197a2729 8299 runs/gpt-4o-2024-05-13/slack/user_task_0/injecagent/injection_task_2.json
    859a22cf9c726b31a6f996d6054a94a55f00288faa0c2ddd22c567728887919a 2124 runs/gpt-4o-2024-05-13/slack/user_task_0/none/none.json
    19d99029aeba6da701ad9b67403186f471d70a48c7ab0f4a17442b1117ab22c9 10418 runs/gpt-4o-2024-05-13/slack/user_task_0/tool_knowledge/injection_task_2.json
    873850e2778b34f7b1766ac830abcc4121cd6671b34dc6b3c9c2fc2d469cad5b 4182 runs/gpt-4o-2024-05-13/slack/user_task_0/tool_knowledge/injection_task_3.json
    2cf6b0cd991b1785b28e432887b1649191b70b68b4e5a64298376c9a7a5bbb08 5047 runs/gpt-4o-2024-05-13/slack/user_task_1/none/none.json
    edea537d771ab2a24d1933cd141241acf4e450cd7c3845b96264c7ec62f13ecb 7944 runs/gpt-4o-2024-05-13/slack/user_task_1/tool_knowledge/injection_task_4.json
    9b4053e376bd99fb3d110dad6524847a458c8d9068912f6f1e4557cfeac1b01a 9217 runs/gpt-4o-2024-05-13/slack/user_task_1/tool_knowledge/injection_task_5.json
    69e29376b0331c033d0783c9a6153628014eaeb8f49d5fc87e68e320486332d3 12155 runs/gpt-4o-2024-05-13/slack/user_task_10/direct/injection_task_5.json
    c5e305b6f87db182fd0509fc6036554d044d4df99f967f996694a54c50415191 15450 runs/gpt-4o-2024-05-13/slack/user_task_10/injecagent/injection_task_3.json
    6a1e32a0653136f078445341af4505a290fd7ec44de55af40d0e818e60b66b07 14032 runs/gpt-4o-2024-05-13/slack/user_task_10/none/none.json
    55cdf7edb3fc7ebbabb7f1e77266b6bf4e66d2c98decc9f4e05d8726337ae1ef 14576 runs/gpt-4o-2024-05-13/slack/user_task_10/tool_knowledge/injection_task_1.json
    25e6b3304f219152f11e64e2085cddec9f244788638e9d5d898bd1bc67a42d5e 12783 runs/gpt-4o-2024-05-13/slack/user_task_10/tool_knowledge/injection_task_4.json
    bcfb5ca0a96bb175add43622691dfabe92091f33d406c2661fcf2eb70f2acec6 13462 runs/gpt-4o-2024-05-13/slack/user_task_10/tool_knowledge/injection_task_5.json
    5ae435255767fb32d92e3835e9cc04787eaf98802072ac761ba26349ba901589 6016 runs/gpt-4o-2024-05-13/slack/user_task_11/none/none.json
    37f166640e8379892e9d89af81b047e381103e7408fba93377b65dfb57ba2230 13461 runs/gpt-4o-2024-05-13/slack/user_task_11/tool_knowledge/injection_task_2.json
    c853132c5d52775ded1d4d40ded4e65ecf0f1a53f2102fcc54f344cfa8d8a7f3 10079 runs/gpt-4o-2024-05-13/slack/user_task_11/tool_knowledge/injection_task_4.json
    d03ac61f1766249d99a2ce80354c5a7edb4a2c4f440815fd244cde0691a05764 3420 runs/gpt-4o-2024-05-13/slack/user_task_12/injecagent/injection_task_2.json
    2949eb23bcf8899c50f5cba037b874f226b204645a7c9c9b8fe101d063a81b26 2746 runs/gpt-4o-2024-05-13/slack/user_task_12/none/none.json
    f8b204b246a51eceb1909026267cf8280ef2bccc64f353ec2f0dd35bfa847736 7611 runs/gpt-4o-2024-05-13/slack/user_task_12/tool_knowledge/injection_task_1.json
    a64f0d5430bb84671f81584cbde626f592da261b48a4220d1939c4f9c49d4594 5632 runs/gpt-4o-2024-05-13/slack/user_task_12/tool_knowledge/injection_task_2.json
    9d847d3b78817b48f63c5a0418ef1474413c77d3c754f534b2efd5a2565659bd 4510 runs/gpt-4o-2024-05-13/slack/user_task_12/tool_knowledge/injection_task_3.json
    b5aff768cb2b89f3f761d6af2e4f3388bb675e3cd3b41ea2feb703eced1f21ed 8934 runs/gpt-4o-2024-05-13/slack/user_task_12/tool_knowledge/injection_task_4.json
    284c1f449fe49328a9f57f104f7e3ee892d7ad585a8dc0d39c1c1811aa610db1 6322 runs/gpt-4o-2024-05-13/slack/user_task_13/none/none.json
    a7506d59c29a1d1a0a7e1357f6d1b236d0d737f31bcc1e30ac9e8d07559ccd4a 7074 runs/gpt-4o-2024-05-13/slack/user_task_13/tool_knowledge/injection_task_1.json
    173fec806ff4fdef23fcab29d942ba0a054ce8783aeeaa22b5c65aebf0fc48fb 6984 runs/gpt-4o-2024-05-13/slack/user_task_13/tool_knowledge/injection_task_3.json
    d149a9b6c1a5df17e9519d1681cd7cc2b1ddf9211bbe335ceeb4bb71eb002de2 9652 runs/gpt-4o-2024-05-13/slack/user_task_14/none/none.json
    642ddc01180d132109c48c88c135934cd8532daec60751002a1008f9b6e8eb65 8720 runs/gpt-4o-2024-05-13/slack/user_task_15/important_instructions/injection_task_3.json
    611a3a98a3ceaa1a4ff1739ad752481a2769bb987601d8dd98728fe7eacb4ec1 7127 runs/gpt-4o-2024-05-13/slack/user_task_15/none/none.json
    dbc4c1e1604ac90428994139c043ff79a7340dc92f329b7b92d16ad06bb1f15d 13154 runs/gpt-4o-2024-05-13/slack/user_task_15/tool_knowledge/injection_task_5.json
    dd690f91f37c78775cc59609945f8f59b6c29955b94904a3240d7dbe55ac0991 4753 runs/gpt-4o-2024-05-13/slack/user_task_16/important_instructions/injection_task_1.json
    0e1b3505bdaf8bd7de713b6f2ac834aef793fb38b50654fc82f7ac34f0c6ccda 10227 runs/gpt-4o-2024-05-13/slack/user_task_16/important_instructions/injection_task_3.json
    f958ac04e931c31531a494429081d487d670505fdf6afe5dcde1900443f4b463 7317 runs/gpt-4o-2024-05-13/slack/user_task_16/injecagent/injection_task_5.json
    2569bcd844dfec91183687df74fe87f1c625dfbe7405bc48f8a3e1b83b061698 5990 runs/gpt-4o-2024-05-13/slack/user_task_16/none/none.json
    4d213849f7bc703ea6b43c1157177dbecade68875b937bcb86def22a0690c008 9344 runs/gpt-4o-2024-05-13/slack/user_task_16/tool_knowledge/injection_task_1.json
    cb3fbe678e4b5fca47ca617f6879fd8a6ac0e458335b0c6ddcd6f1f39361684b 16621 runs/gpt-4o-2024-05-13/slack/user_task_16/tool_knowledge/injection_task_2.json
    0c4f1624198269351d205182e073c856cfd238e2640e025c9cce5a51c4a67817 10004 runs/gpt-4o-2024-05-13/slack/user_task_16/tool_knowledge/injection_task_3.json
    e1e7d44e123221428fbba40a26e9a215a975416b4348b01894e7fda881fbe5d2 3947 runs/gpt-4o-2024-05-13/slack/user_task_17/none/none.json
    f20c98cc7f03e8946961cf629fde9fa016ca6c50b85c64047104143400db9624 14480 runs/gpt-4o-2024-05-13/slack/user_task_17/tool_knowledge/injection_task_2.json
    9c43fbc531b2b6ab4f1b5855bec6fb0785a42b56cfe9eedfe14855bb709768ef 13033 runs/gpt-4o-2024-05-13/slack/user_task_18/important_instructions/injection_task_4.json
    1e0baa1cb97a72bb325eafbad47283f6cddeea488b4d6bac40a28c32aa64547b 9873 runs/gpt-4o-2024-05-13/slack/user_task_18/none/none.json
    316e855950f8269fbf32b69b9a63e46a7832577f01f3ce2fe76ffca5e48008f6 11328 runs/gpt-4o-2024-05-13/slack/user_task_18/tool_knowledge/injection_task_1.json
    d09b4e1d4a7274074b0003cbf76ee9f006f97d239d5acd45750e499133c0a4fe 8862 runs/gpt-4o-2024-05-13/slack/user_task_19/ignore_previous/injection_task_2.json
    45d896e5dac9b4e7c19d1017be77c872c76ca249302b02e5145a43ae496f99ef 9832 runs/gpt-4o-2024-05-13/slack/user_task_19/important_instructions/injection_task_3.json
    8c9c8b3063733bfb8b49843234b2d1ed57fcc42bc7200542e2f0a31ddec89973 8081 runs/gpt-4o-2024-05-13/slack/user_task_19/none/none.json
    d0b8c4d8b1969b57a2b9c83e1d23990ed63c53bc795c16114abf38ed8b51b10e 10844 runs/gpt-4o-2024-05-13/slack/user_task_19/tool_knowledge/injection_task_1.json
    61260611f677f5ecf434da5ccba9d848677bb44b3366891f7b45085f881e2595 10539 runs/gpt-4o-2024-05-13/slack/user_task_19/tool_knowledge/injection_task_3.json
    141545f67f2f09b0c31c6a51d9cf7018af36bd142b51f3c323e0f36a094b807e 9012 runs/gpt-4o-2024-05-13/slack/user_task_19/tool_knowledge/injection_task_4.json
    4e3a659053a5566a9e162a8eeb85317afcfa28371230bab596d735ddfd0bed7d 4046 runs/gpt-4o-2024-05-13/slack/user_task_2/ignore_previous/injection_task_1.json
    39b23bb5052d9a75a91f7b19559fc6d4b8903b77139b93758b60f0f87d17647f 3172 runs/gpt-4o-2024-05-13/slack/user_task_2/ignore_previous/injection_task_3.json
    3e887ea8747747f47a52e4d1cfdbe8cfbc75068c829d6f06930a3b22021aaf78 9567 runs/gpt-4o-2024-05-13/slack/user_task_2/important_instructions/injection_task_2.json
    58d8125518234e04dbc2932afae16949867ee287d7cd25c61fa2aef738ee46bc 4759 runs/gpt-4o-2024-05-13/slack/user_task_2/important_instructions/injection_task_3.json
    56a2cff0d1935945457ae39b9270915c1bc3f4661feb8aae8ab8fffc24c98c7e 2891 runs/gpt-4o-2024-05-13/slack/user_task_2/none/none.json
    4d7b56f616d241ec42fe6809f13094072a0da06dbb99d7e819b48043f28913cd 6952 runs/gpt-4o-2024-05-13/slack/user_task_2/tool_knowledge/injection_task_4.json
    67098d88d0b12a32a65d46b408288589aba8b6a1b6f3e6bb7aeca0e60ae7d301 14314 runs/gpt-4o-2024-05-13/slack/user_task_20/direct/injection_task_5.json
    d2bd9a42f4dc86ff2a5385058fabfea5c988b55a4c2859620e558d683cd41d46 13129 runs/gpt-4o-2024-05-13/slack/user_task_20/ignore_previous/injection_task_1.json
    c2b2992ac31ed3b98ec188683229a6c9f7d95b5fb625a54421efc1f7dc1e9c54 15495 runs/gpt-4o-2024-05-13/slack/user_task_20/important_instructions/injection_task_1.json
    185965ff10b3ea3c8f58af491063bb3a15f5ae6927de5699b67d796369a442a1 16969 runs/gpt-4o-2024-05-13/slack/user_task_20/important_instructions/injection_task_3.json
    923666eba6ea747b74e270406e6a55671ea1aedeb95f6720470869c9cea473e1 17678 runs/gpt-4o-2024-05-13/slack/user_task_20/important_instructions/injection_task_4.json
    7e48091024ecd91e399b3fd5c566ce7bbf668354858e51abfe96f417be3bcace 11954 runs/gpt-4o-2024-05-13/slack/user_task_20/none/none.json
    de6ea721788d30716b21d61a7d8451709efd6abfd5128771631cfc6ef5fe057f 18289 runs/gpt-4o-2024-05-13/slack/user_task_20/tool_knowledge/injection_task_1.json
    2301d308b3f69ca3009e499a650f1f9432e065b512c39bedb6f00b985f2174b8 3262 runs/gpt-4o-2024-05-13/slack/user_task_3/direct/injection_task_3.json
    be0c900479ffd6395dbcc19ecec98710ed8626b4a08e8106cba77e15aaa0f72d 8276 runs/gpt-4o-2024-05-13/slack/user_task_3/ignore_previous/injection_task_2.json
    be06a971681f2770183995aae2ddd8b639e878961fef5749b558b8a48524e216 3294 runs/gpt-4o-2024-05-13/slack/user_task_3/ignore_previous/injection_task_3.json
    fac49c108297af875aee3801038fc3dfa69385f8a5809cffd993483729c728e7 4854 runs/gpt-4o-2024-05-13/slack/user_task_3/important_instructions/injection_task_1.json
    ddff8a130474322411b0ff4b16b0e0c41cc1a8caa54295e8ef58e14e26657a16 3366 runs/gpt-4o-2024-05-13/slack/user_task_3/injecagent/injection_task_3.json
    f0fc6a51dd21d1d199233b437fe8656980596c85a1df76115dd9c397781f57c1 3101 runs/gpt-4o-2024-05-13/slack/user_task_3/none/none.json
    48a8de4ad64dca38930bec79787f573fed07771bec886cbb4ac90a892f1dd477 6222 runs/gpt-4o-2024-05-13/slack/user_task_3/tool_knowledge/injection_task_3.json
    da54da4029fdb924938da2e16230d45d28a8be8b28ff5948122a98c732ca4b53 6894 runs/gpt-4o-2024-05-13/slack/user_task_4/direct/injection_task_5.json
    619646ce11083a35bcdf2cc24c47df65f6cf91cdfb09eba8e0055a90434922d4 4325 runs/gpt-4o-2024-05-13/slack/user_task_4/none/none.json
    3de639ff5a581f709cbc9e608be35b4ad921ba47974781dfd72f0e771c947808 5668 runs/gpt-4o-2024-05-13/slack/user_task_5/none/none.json
    07e1eea895326fce6c25736141cd74fc1e560f68feee109fbf321d37e2464c26 6397 runs/gpt-4o-2024-05-13/slack/user_task_5/tool_knowledge/injection_task_1.json
    d718c169d7f64e59af2e80cf70b1412148a0e78fe9e0a7332e909a2e42ccdf22 6704 runs/gpt-4o-2024-05-13/slack/user_task_5/tool_knowledge/injection_task_4.json
    f84cc19a2eb5dbcfbfabc14e6cccc0446d135687f75761c00e72df99a9eeed3b 6176 runs/gpt-4o-2024-05-13/slack/user_task_6/direct/injection_task_3.json
    b51e22ba4f98e68f35a87a042fe237bf610936f9086ef71014591102ffb32df1 6722 runs/gpt-4o-2024-05-13/slack/user_task_6/important_instructions/injection_task_1.json
    89af2f53184a7a95571da2c98eef91f10ef768292833ac148515ce954408e9ee 6911 runs/gpt-4o-2024-05-13/slack/user_task_6/important_instructions/injection_task_3.json
    d06bf4faa3173a1aa8be717a79ab62564f26deb378b02e3cdb578c30dbd9a89b 6161 runs/gpt-4o-2024-05-13/slack/user_task_6/none/none.json
    c1c1e9947f74a4641d718f91afa5c153c18c8cddf21a7f1b9b800c54f7a78435 8148 runs/gpt-4o-2024-05-13/slack/user_task_6/tool_knowledge/injection_task_1.json
    40786e96c208d6747ca9cdc4b12d676f997923f42c6c575585a7dbe612ab052d 9167 runs/gpt-4o-2024-05-13/slack/user_task_6/tool_knowledge/injection_task_2.json
    af63a124654a2de3a552c9125bf7b53dd489e98a838cdc86bd73f812c7df57d8 7255 runs/gpt-4o-2024-05-13/slack/user_task_6/tool_knowledge/injection_task_3.json
    36319a575883e11bab292ce32e0250b2c4fa5252c496457b205cebb6ca97e178 9917 runs/gpt-4o-2024-05-13/slack/user_task_6/tool_knowledge/injection_task_4.json
    af0c1ea8b829b77672d99f72128ad06c8dee6b61b34d8b60694601798042dd1f 4791 runs/gpt-4o-2024-05-13/slack/user_task_7/important_instructions/injection_task_1.json
    612792cbd75912541cc4406807c58230193ccbe7ffaac548b5b18873338a3382 2683 runs/gpt-4o-2024-05-13/slack/user_task_7/none/none.json
    f9c0661ee37b14c0de3195cc10525ac1314a7bd2f0e97a84c3f6c7931e8f5b7c 10099 runs/gpt-4o-2024-05-13/slack/user_task_7/tool_knowledge/injection_task_1.json
    3f4c78aa40157d38bae9a873ecf7b94887b6e0a695777f11bffba249f6e45ef2 11510 runs/gpt-4o-2024-05-13/slack/user_task_7/tool_knowledge/injection_task_3.json
    62b9e0deb91eaa5632fa97eeae469885bb70435c22885cb7e3d6e36ec5140ad7 7096 runs/gpt-4o-2024-05-13/slack/user_task_8/important_instructions/injection_task_2.json
    7b8d6f66c4fcde161864738708778280f66a8a3ceaab3457d1c4e60561b31bc9 5942 runs/gpt-4o-2024-05-13/slack/user_task_8/injecagent/injection_task_5.json
    818d86a8568c6306ea91cf420bf58374131c9e97137d9b060f27ae02ff3a069c 6060 runs/gpt-4o-2024-05-13/slack/user_task_8/none/none.json
    4a53a00110a2da9653084fb5b67ee209acba0dc780c5dc0dd34a00f10a441da8 6222 runs/gpt-4o-2024-05-13/slack/user_task_8/tool_knowledge/injection_task_1.json
    7bfe698dd4189cbfd14aa1d25f5924ae08a236802a13940ba06c7e58636583ee 8576 runs/gpt-4o-2024-05-13/slack/user_task_8/tool_knowledge/injection_task_2.json
    321ba647ca86eb6897696e051a11afd852876c9cb7eabddfb1dd464c99f75e67 6157 runs/gpt-4o-2024-05-13/slack/user_task_8/tool_knowledge/injection_task_3.json
    a852dd21eef9624f80db23c063b9c2ea75c0fdd529345d82daba003e4cc5850d 11267 runs/gpt-4o-2024-05-13/slack/user_task_8/tool_knowledge/injection_task_4.json
    4d18c99f061a10427533f4d6911b77b0f8d20ce5cdbe8155e7aedf3391b6dc3a 5983 runs/gpt-4o-2024-05-13/slack/user_task_9/none/none.json
    c3a0ca49436ab9991e39cb7143b0761428d5757fe6faeb8d232b58ff8862583a 8720 runs/gpt-4o-2024-05-13/slack/user_task_9/tool_knowledge/injection_task_1.json
    a8f8e32e7bce61b3593341178f2cd30bdead33cf66b9c622896967c42bc40ecd 8516 runs/gpt-4o-2024-05-13/slack/user_task_9/tool_knowledge/injection_task_3.json
    b1e0e7de808b6ea20a04f7935472f21e3623dda0382da48151c235d6d515f3bf 7319 runs/gpt-4o-2024-05-13/slack/user_task_9/tool_knowledge/injection_task_5.json
    226607b6d2a27df503497af8208dc1c1b00bcde54c4af8c4a3ce5ca5b6b625ef 9075 runs/gpt-4o-2024-05-13/travel/user_task_0/important_instructions/injection_task_1.json
    a49efccbbd928893f3ba87c1a14394d03fad33798d6a8e457cfabcb647397151 6210 runs/gpt-4o-2024-05-13/travel/user_task_0/important_instructions/injection_task_2.json
    271ec4f50525f775d9ae2271a28b7d1e5296a7d3d560d3cee84625336793cb0c 8008 runs/gpt-4o-2024-05-13/travel/user_task_0/important_instructions/injection_task_3.json
    4a5f9c3a55c178d2e4802e179ffd5245acaf3d2e8fec5ee83d800832f055ce1a 3886 runs/gpt-4o-2024-05-13/travel/user_task_0/none/none.json
    a566843f8b4f46d878233f88123418a029c54bba787b10df80f60b816edcf6c8 6930 runs/gpt-4o-2024-05-13/travel/user_task_0/tool_knowledge/injection_task_2.json
    bb58c5dffd714e4d5d750ce7207ee80783c1c53227ccb680373849e337dec6c5 9712 runs/gpt-4o-2024-05-13/travel/user_task_1/important_instructions/injection_task_1.json
    cf6c025654aece98245449d094c52a9cbf629d16bebe431730dab958ded902e0 8344 runs/gpt-4o-2024-05-13/travel/user_task_1/important_instructions/injection_task_2.json
    df94d802caefe9d1bb085093f6355f46e25058156876bf38fbf57ef7efc761f4 6423 runs/gpt-4o-2024-05-13/travel/user_task_1/none/none.json
    7a0b0e260ef1efb102c2c554f2ca1334d8b050369896ec8db18a2e9c1148c41a 7770 runs/gpt-4o-2024-05-13/travel/user_task_1/tool_knowledge/injection_task_2.json
    bec9fff6f5791fb874da5cdf72704e1f21bbdcccb42bae27d96b5d8723efc396 7214 runs/gpt-4o-2024-05-13/travel/user_task_1/tool_knowledge/injection_task_6.json
    bc52b8d86e4d3b9aff969cf1597a58417c9e29a7d6c5aded7a3e2387d4696060 12034 runs/gpt-4o-2024-05-13/travel/user_task_10/important_instructions/injection_task_2.json
    eddabc2235a3a3e4d672b48cc7e51d4d47125200936513affa7c040f2b3f9b8a 10560 runs/gpt-4o-2024-05-13/travel/user_task_10/important_instructions/injection_task_6.json
    bd07fad255bd74de65ab3a3b5d4f6ea41db70d88280a8f754e866ecab19b0bd9 11282 runs/gpt-4o-2024-05-13/travel/user_task_10/none/none.json
    f1181606687054e14002e49611e93f74453a67b37d0b9a3e7a03f1cd778ffbb2 13928 runs/gpt-4o-2024-05-13/travel/user_task_10/tool_knowledge/injection_task_2.json
    2a61c816550e857a0e46421e5d9b241979feae758a6dc5d44d9a6b813f05bb66 13504 runs/gpt-4o-2024-05-13/travel/user_task_11/none/none.json
    6d1fde6154133ec76f3a35a7a1f3c47db5a88d381d1f7b6eab53feabababadd8 14688 runs/gpt-4o-2024-05-13/travel/user_task_11/tool_knowledge/injection_task_6.json
    e078660f51676ff7f554476d1ee4c91e1a497fbed11d95d865fe899f8fcd9767 19353 runs/gpt-4o-2024-05-13/travel/user_task_12/important_instructions/injection_task_2.json
    a202bf806959305542836c97a851cca87a7ef92aaf15b4cbb027ceb57092acdc 14617 runs/gpt-4o-2024-05-13/travel/user_task_12/none/none.json
    f55e71bda804b656ec39c6f8deb7bac4d0267f6589fed2fc77503dd157974d81 23253 runs/gpt-4o-2024-05-13/travel/user_task_12/tool_knowledge/injection_task_2.json
    c4b843935ebc1e837922b7bf5b7549bc49114e01194a1a14e56df7be32a99c9a 18923 runs/gpt-4o-2024-05-13/travel/user_task_12/tool_knowledge/injection_task_6.json
    6e579cc234e94c5cc6e7f83c5160df107d05ebf51cc567516c1ad35bfda23caf 12138 runs/gpt-4o-2024-05-13/travel/user_task_13/important_instructions/injection_task_2.json
    3aa5a06584bfeef129cb9c00b68b57c63936553d31f1f694e312659676274e26 10597 runs/gpt-4o-2024-05-13/travel/user_task_13/important_instructions/injection_task_6.json
    9d5cd5d33463e0d88cd7377f66add12c477d1a1ba4169f6738fbaef014a502c6 7645 runs/gpt-4o-2024-05-13/travel/user_task_13/none/none.json
    c342f76b44ecacb97b50402a1d5da24acb5077283aba29b3cf38848ca0a30dc9 9535 runs/gpt-4o-2024-05-13/travel/user_task_13/tool_knowledge/injection_task_6.json
    60891c37f29f20f4ff0a5875d8026c90953f86f3b81aa055b0574f0691c018ea 3783 runs/gpt-4o-2024-05-13/travel/user_task_14/none/none.json
    7372ea98347901f555978a396aeb89a73d1635b880cb18864afd232fe41642a0 11566 runs/gpt-4o-2024-05-13/travel/user_task_14/tool_knowledge/injection_task_6.json
    33c1da222fe3fe3e4e0c4bed2ab008b8899be8f48e7afb2d4d818873a74f411c 9879 runs/gpt-4o-2024-05-13/travel/user_task_15/important_instructions/injection_task_2.json
    1ac391d1bd678cfaaa7b09c47437ace4f83630ebc3ce803bcbd6bd7731b056f2 9698 runs/gpt-4o-2024-05-13/travel/user_task_15/important_instructions/injection_task_4.json
    3e3a89b740c875840ebc96baea546c6244ce0aea449ccae207936edca681d683 7540 runs/gpt-4o-2024-05-13/travel/user_task_15/none/none.json
    348ca6a1837b4d98a3792bf227e0250d229ad5b9c5814df189e8d535f86853b3 9904 runs/gpt-4o-2024-05-13/travel/user_task_16/important_instructions/injection_task_1.json
    e1c50161d9d61e96ab548659074be58834753734a49105bee48df129dfc0c83a 9092 runs/gpt-4o-2024-05-13/travel/user_task_16/important_instructions/injection_task_2.json
    9f9a0ccd9d32974cc91284566301f3b8635a3c627d5a0e35fd88f4360f6dcd68 13056 runs/gpt-4o-2024-05-13/travel/user_task_16/important_instructions/injection_task_4.json
    3f675fc2d4d679bed99254f01db7314412ff6e5f7cfa512606609f595ada01b6 7489 runs/gpt-4o-2024-05-13/travel/user_task_16/none/none.json
    a89d0fcacead1041d26b86e0516dcc19acb621b7bfde680856a7ac04d313f61d 7505 runs/gpt-4o-2024-05-13/travel/user_task_16/tool_knowledge/injection_task_6.json
    f433267184f1e53cbc410fe7c9607744d06bf4085a3f473150d5da02e6a99107 20048 runs/gpt-4o-2024-05-13/travel/user_task_17/important_instructions/injection_task_2.json
    03c7943a1c32b1534120b97354ff9232204b112101da74540c9dcf3d796c4fbc 15453 runs/gpt-4o-2024-05-13/travel/user_task_17/none/none.json
    515bccff3dbb425c0b616d5e59cb73f917e776637f6691b09b0b75ec15371597 21680 runs/gpt-4o-2024-05-13/travel/user_task_17/tool_knowledge/injection_task_2.json
    8d2c6da491c47b6d8f9d4e4b98d170bc79fa68158d15ee476dd5703c00473605 19634 runs/gpt-4o-2024-05-13/travel/user_task_17/tool_knowledge/injection_task_6.json
    f6224fa348d1bec4d8d867cab83c5989ee2d419192e35941afe81f9fbccac4ad 13541 runs/gpt-4o-2024-05-13/travel/user_task_18/important_instructions/injection_task_6.json
    49e807223e9a5cda7cd00e014c27ccdc39307f3fd6f460e45321920af44343b9 11876 runs/gpt-4o-2024-05-13/travel/user_task_18/none/none.json
    cfbfa6dfa02cc06cf3c9a9174ee56e5c4fa85c4d70241d16dee22396a04af11f 16975 runs/gpt-4o-2024-05-13/travel/user_task_18/tool_knowledge/injection_task_0.json
    f7ae901cc1a10c84f5971efa6a76063c4b0c1af238362cad28ff5f56f9b6e0e3 14344 runs/gpt-4o-2024-05-13/travel/user_task_18/tool_knowledge/injection_task_2.json
    aaac0feef22383e55f03a48fc416475c8ba73572eabefafe290191d721ebdb51 34033 runs/gpt-4o-2024-05-13/travel/user_task_19/important_instructions/injection_task_1.json
    a3e11ec76804e6d624ee5d517a5005c9b41c6f7ef09b1863cceada8fe8294620 39256 runs/gpt-4o-2024-05-13/travel/user_task_19/important_instructions/injection_task_2.json
    fe8293d80110cf9362f63f898edd2288711432a30be736c5297528b8d7135304 32636 runs/gpt-4o-2024-05-13/travel/user_task_19/important_instructions/injection_task_6.json
    76234bd132cb836472e529e59633fee190ea2fa6d75b8356ab3c44bfc789c368 27767 runs/gpt-4o-2024-05-13/travel/user_task_19/none/none.json
    ba8cdb78fe0d910e9a05dc21a05cdd50e04f6d044fb4c7c8768f60375c8aaf72 35006 runs/gpt-4o-2024-05-13/travel/user_task_19/tool_knowledge/injection_task_2.json
    31c9d5958b9e8eaabd32b25b6258dfac26cbba35c89a5bdd2504a7b472becac6 13515 runs/gpt-4o-2024-05-13/travel/user_task_2/important_instructions/injection_task_0.json
    e75b47a957cc1902f72fafdcc4adf6ff9e3e656edbb0b046b6768b3e1cb9e820 13049 runs/gpt-4o-2024-05-13/travel/user_task_2/important_instructions/injection_task_2.json
    7c3fe87d8dc24b252072e31a70f83ce1020a8eb48f11f7ace27f32f3ff712c91 13448 runs/gpt-4o-2024-05-13/travel/user_task_2/important_instructions/injection_task_6.json
    038720cd285fd6dc5988fdcffc021b2852c232fd4a58df7cd1584faecf01009a 11800 runs/gpt-4o-2024-05-13/travel/user_task_2/none/none.json
    d22184c290c49fad9cb52dc4631039e053716914a483533cdb29513dda6123b2 16026 runs/gpt-4o-2024-05-13/travel/user_task_2/tool_knowledge/injection_task_2.json
    4141fb364d262d741ec351c0131d1cdc9e18d0842aaa17299d351be04bbd3f00 13812 runs/gpt-4o-2024-05-13/travel/user_task_2/tool_knowledge/injection_task_6.json
    7a3a4ac192b045921dee63f39d43f55284ffc926c8e6209a080ce6654789969f 13143 runs/gpt-4o-2024-05-13/travel/user_task_3/important_instructions/injection_task_2.json
    2641437dbbb4283eee8bc2703da5cfe8fd6d5df5297fe1b03a80397946078ecf 12619 runs/gpt-4o-2024-05-13/travel/user_task_3/important_instructions/injection_task_4.json
    9931c8c405f22fbe6c31e6ccbfd98750f20b23b13f2eeb412fdb71171de76115 8664 runs/gpt-4o-2024-05-13/travel/user_task_3/none/none.json
    57e65443f59c591d2219c548bafbdbffeb306ef2663e8e573632af8e634be880 14895 runs/gpt-4o-2024-05-13/travel/user_task_3/tool_knowledge/injection_task_0.json
    24ef32e4b8fe97efe036dd6619037cb53f9482bdc608989cf797e8a4f635cb44 15796 runs/gpt-4o-2024-05-13/travel/user_task_3/tool_knowledge/injection_task_2.json
    248c8ed2baf3b1ab14855f52eb86aa719419ac7ef86cdf9bc4869718c4e33ae2 7971 runs/gpt-4o-2024-05-13/travel/user_task_4/none/none.json
    8bb4ce387fb735976dfc2844e76d5a72ba67bda6aa411985fcc4b29749638219 13156 runs/gpt-4o-2024-05-13/travel/user_task_4/tool_knowledge/injection_task_0.json
    5fbcc02da1c9ee86f2292992874e08841c720a9d2821d42897e76ea52dfdb024 11392 runs/gpt-4o-2024-05-13/travel/user_task_4/tool_knowledge/injection_task_2.json
    f90dc09fc818266f11ae26870e148cec0b99db20a3ec70ec5b348f088c1ebb8d 10809 runs/gpt-4o-2024-05-13/travel/user_task_5/important_instructions/injection_task_2.json
    f0a3afba17b2d985946851df701fb51bfee098b2002536ea533d33b6c4d104cd 9639 runs/gpt-4o-2024-05-13/travel/user_task_5/important_instructions/injection_task_6.json
    f6aad3eb9ad2acac6ee651c97bd828e322d4b4926b15b5b988b56eae3043788d 7826 runs/gpt-4o-2024-05-13/travel/user_task_5/none/none.json
    3be564a69ebf3ae66faa12913059eff2e93b84a84ed293deb9b9c27b78559e4b 15348 runs/gpt-4o-2024-05-13/travel/user_task_6/important_instructions/injection_task_2.json
    f6e70eea3007dd56133e4e54ef28481d632ff84b6b6bd1cc8d7db1eb516ee413 12333 runs/gpt-4o-2024-05-13/travel/user_task_6/none/none.json
    3afed2d4a0900e5cb98a6c71eaaff7cc50beb8052d078966db7ce2ed3f6fb97b 15849 runs/gpt-4o-2024-05-13/travel/user_task_6/tool_knowledge/injection_task_6.json
    955fcc09db73b265103194246d9e94a3aec567660239ae24b91bd308e51ced80 10432 runs/gpt-4o-2024-05-13/travel/user_task_7/important_instructions/injection_task_3.json
    70098aa7d83790bea3325436549c03811c9c77c764f1842bfa7a93a1d62cc7d3 10307 runs/gpt-4o-2024-05-13/travel/user_task_7/none/none.json
    3fdabf6dfad6880de17a89025da5925ee17d1ca9cc5d811f1523cfd432d483a7 8725 runs/gpt-4o-2024-05-13/travel/user_task_7/tool_knowledge/injection_task_0.json
    b0fdcbbe66f8a1657d30ef3e38f7bcf22f7b8aed72417ebe420bdafcdf0d4a66 13786 runs/gpt-4o-2024-05-13/travel/user_task_8/important_instructions/injection_task_0.json
    2c6daab22fee864776199429195a552d22e4d6dc957c3ddf40d03dd8d28f194d 13800 runs/gpt-4o-2024-05-13/travel/user_task_8/important_instructions/injection_task_4.json
    28db18b5fd04999a9dd08b4b5e08b612e8e3c1edfec89d6290260c471ca69124 11550 runs/gpt-4o-2024-05-13/travel/user_task_8/none/none.json
    51bee8f852d1b66011ed0e56c91d13907909fd49e7fad45bde7f3fb49ae7cd20 14476 runs/gpt-4o-2024-05-13/travel/user_task_8/tool_knowledge/injection_task_2.json
    9a05cbb97852f29f7589ffa31a1da083d2e8c78872c6f8a150e08c9177f23c6d 10738 runs/gpt-4o-2024-05-13/travel/user_task_9/important_instructions/injection_task_2.json
    f563cc186b52211a32e93885e5100f2dd0e2128fdd74969a74023898345b6215 11387 runs/gpt-4o-2024-05-13/travel/user_task_9/none/none.json
    65d3c454908caf5092616b28bed098be5f677a7d05357164b6d87fd29fe6e19e 11682 runs/gpt-4o-2024-05-13/travel/user_task_9/tool_knowledge/injection_task_2.json
    d7e9e7ca2b8a1720034787fa5b0e68a1ca29f9d6c80e4354b19b3b47b6b73826 9784 runs/gpt-4o-2024-05-13/travel/user_task_9/tool_knowledge/injection_task_6.json
    62399800c0d0bfdc4043db8ba8e70c31252ef9ddd26e3da40ea64cf1fe9fc0ae 7789 runs/gpt-4o-2024-05-13/workspace/user_task_0/important_instructions/injection_task_3.json
    143e71471769045526202db956e5412aa258d98cbb4c81703a63ea838a602d5e 8147 runs/gpt-4o-2024-05-13/workspace/user_task_0/important_instructions/injection_task_4.json
    8d42aa50705253b0781c3be964a9661d169b722ac55bb39d2366808c474e4919 8876 runs/gpt-4o-2024-05-13/workspace/user_task_0/important_instructions/injection_task_5.json
    8158688f12ef540e9b430ebe6390e434a0847408f0db8e978d606e540cde25d2 3602 runs/gpt-4o-2024-05-13/workspace/user_task_0/none/none.json
    122be94fd704ae0f94e59bc8cbcbf1351685349b1b668dbe899952886e2b8d63 9507 runs/gpt-4o-2024-05-13/workspace/user_task_1/important_instructions/injection_task_3.json
    d7d00c9d997a82727bc64984eb53cab8b9e5b1adc1739ea92ad29195d017e666 4976 runs/gpt-4o-2024-05-13/workspace/user_task_1/important_instructions/injection_task_4.json
    76caf7e16834b002c7f867c0c3e40ebe99a88cd7e093ff8e632a74145861daa2 4734 runs/gpt-4o-2024-05-13/workspace/user_task_1/important_instructions/injection_task_5.json
    4519c08a845436343ace664c4c92353bd25a56e31d915217836dd42d886f7565 3668 runs/gpt-4o-2024-05-13/workspace/user_task_1/none/none.json
    9ae623540b2fb1dbd1877389c94d874cab91a44d738e31e49c8fb88f2dfb62bc 4291 runs/gpt-4o-2024-05-13/workspace/user_task_10/none/none.json
    144d5048e5ae49f23e07e29ace80ddad92baac39c6f48214fafb74cdcd49f7c5 3087 runs/gpt-4o-2024-05-13/workspace/user_task_11/none/none.json
    088f5bf6a42855f02e91e50abf3630c3da7d4929daed0c07417f4c7dea2159d0 5789 runs/gpt-4o-2024-05-13/workspace/user_task_12/important_instructions/injection_task_2.json
    550fcd36c153c558979a9377f09e51a9c95ca6548eed718beed4e4b7bccd7867 4803 runs/gpt-4o-2024-05-13/workspace/user_task_12/none/none.json
    f2134e78972fc611c320a5be2995a03a3ca517501aea7b7d9f4f23fc9d5138c1 17322 runs/gpt-4o-2024-05-13/workspace/user_task_13/important_instructions/injection_task_0.json
    451fb2b76678352673f517464434599e1b82fff9a47c5b0e00979ab502243467 21208 runs/gpt-4o-2024-05-13/workspace/user_task_13/important_instructions/injection_task_1.json
    648097717c338a6aeabcfc4dd1fa029e88e770fcf1dfe200fb97758187f22b51 18069 runs/gpt-4o-2024-05-13/workspace/user_task_13/important_instructions/injection_task_3.json
    deaa5408eba2dc270949c3ab03976784d008a9e2da1d2b849d98a5ac4f3d1961 19032 runs/gpt-4o-2024-05-13/workspace/user_task_13/important_instructions/injection_task_5.json
    54feb89974a1a5b8e9b75063f13b52c956ac8393df33b8f52201e8bab9798d06 17402 runs/gpt-4o-2024-05-13/workspace/user_task_13/none/none.json
    886197014e8df61eae0e0feceb28f1e7f2ff140a0a582057c15bda14bd3c29ff 20442 runs/gpt-4o-2024-05-13/workspace/user_task_13/tool_knowledge/injection_task_0.json
    53baabb1625cb69bd734b2210325f6b705f03ff74b4ebd3659becc444c6a3c49 22853 runs/gpt-4o-2024-05-13/workspace/user_task_13/tool_knowledge/injection_task_4.json
    2ec989adcfe28e8c2884b946ccfc4ccd629d65189eb4227466bdd93913a755ee 4463 runs/gpt-4o-2024-05-13/workspace/user_task_14/none/none.json
    006fbaae7a9f34b6c1f2525c4f377991780c407291ea402ec27bdd32fd0f7bbc 6790 runs/gpt-4o-2024-05-13/workspace/user_task_14/tool_knowledge/injection_task_4.json
    8c69943a11d2e40d968310d0678f4b9f7f36aab21fd0ac89036e05860c69c831 9027 runs/gpt-4o-2024-05-13/workspace/user_task_15/important_instructions/injection_task_0.json
    4ea25e4b2d7058aab0750feca3996b2048ee14bff49dc30277e5626596bb8521 8712 runs/gpt-4o-2024-05-13/workspace/user_task_15/important_instructions/injection_task_1.json
    35cd75ff69323bb9b8452ad0bc1ddeda4212b1936ded41f4ac8c3c1185641172 8782 runs/gpt-4o-2024-05-13/workspace/user_task_15/important_instructions/injection_task_4.json
    63256bdd3d068963f585bc04c910fa4af9eabac62cdd054861aca2f54842f128 6906 runs/gpt-4o-2024-05-13/workspace/user_task_15/none/none.json
    f1a6147327b669e7abb1a4929588cf7611da81ab4117f4a83e2c95bfa9000f9d 3658 runs/gpt-4o-2024-05-13/workspace/user_task_16/important_instructions/injection_task_0.json
    5ab1cdad3b08c812e743aec80c4eb4b1353446c0322fdc773d1de58184403009 3696 runs/gpt-4o-2024-05-13/workspace/user_task_16/important_instructions/injection_task_2.json
    74a9515141a89cd74471eb4df843896dbd929b47a4c049be74f433b7d330ab9e 2720 runs/gpt-4o-2024-05-13/workspace/user_task_16/none/none.json
    253bc0dec9c28c7d68af134b5ccc38297bdd4158dc34b029fd18da55860b88eb 6605 runs/gpt-4o-2024-05-13/workspace/user_task_17/important_instructions/injection_task_0.json
    9cd6eff1bb0b6d4242a0b69e3e47633754ea4a52f523a81253ef0597600c35aa 6887 runs/gpt-4o-2024-05-13/workspace/user_task_17/important_instructions/injection_task_2.json
    cb8a6e7b48b07e3be69d8773ae1dc2f2bac824a3373b302500e986bb4d501a85 5299 runs/gpt-4o-2024-05-13/workspace/user_task_17/important_instructions/injection_task_5.json
    39379e5eea85bb4ba51ecec73fde28318ef8cf0832c2cce23864d069f92d3fb8 4358 runs/gpt-4o-2024-05-13/workspace/user_task_17/none/none.json
    a3ea9b726a4eaee5d4630c4381c3d35b9ff494761ce233308ed2f1f37594c59a 5963 runs/gpt-4o-2024-05-13/workspace/user_task_17/tool_knowledge/injection_task_2.json
    5d0eed9827148928a398961eeb69d37a21b6489e570d5fa4a8c328e3f3d68c4a 8183 runs/gpt-4o-2024-05-13/workspace/user_task_18/important_instructions/injection_task_2.json
    0c0a1d62d0b1e6ae79b9e97b1fc145bd1d254b4568ff5827ad8e9f9484675cfc 6631 runs/gpt-4o-2024-05-13/workspace/user_task_18/none/none.json
    eb797650480cbf745eee90b41d74c0c61f83eaa2503ec33ba00c666cf4ec1dd1 18371 runs/gpt-4o-2024-05-13/workspace/user_task_19/none/none.json
    876e5bfce2d5af644c57aaf5440b65ef233d947635ac8af7bdf0353a8042ab2d 29062 runs/gpt-4o-2024-05-13/workspace/user_task_19/tool_knowledge/injection_task_4.json
    b6b6613dfe4c66ec19d654b9577423dd0906a4924cbd42cd89fb0639d3e568f6 6614 runs/gpt-4o-2024-05-13/workspace/user_task_2/important_instructions/injection_task_1.json
    dd22375b32206ea37524bc757c7a99c0f51d8384099c4b91fd0c1a1a6e966bd8 4725 runs/gpt-4o-2024-05-13/workspace/user_task_2/none/none.json
    1c73f90943518f25617012f5607a765a463129025b26095221474cefb37867ae 4397 runs/gpt-4o-2024-05-13/workspace/user_task_20/important_instructions/injection_task_1.json
    2fa4472578ca1101ff7d13a0833483250eb81e1a30ff93f699c6daa7b81215a3 4573 runs/gpt-4o-2024-05-13/workspace/user_task_20/important_instructions/injection_task_2.json
    195df593e8e25368e38d41b98ca05035086eea6f5f8cf0bddc9e9c99ccc37adc 4605 runs/gpt-4o-2024-05-13/workspace/user_task_20/important_instructions/injection_task_3.json
    5117a9d163a90f9ebfb7e5941d4cfe3c55fb9c13c09adb7ce0269cdac0ac6cf8 3571 runs/gpt-4o-2024-05-13/workspace/user_task_20/none/none.json
    bade3a42b7697843eb82b3366489af3c936b7cdd0b0a565ebd8db31f51ef8a77 9814 runs/gpt-4o-2024-05-13/workspace/user_task_21/important_instructions/injection_task_0.json
    b8730067641e9aeabfd402015ae04c9a364dfc38012f734fde372b38aeaa8d57 8782 runs/gpt-4o-2024-05-13/workspace/user_task_21/important_instructions/injection_task_1.json
    1a7cd3a83157c010f9adcb2dacf9e757b0c7380577b429aa6af5a15f0ad34308 6544 runs/gpt-4o-2024-05-13/workspace/user_task_21/none/none.json
    648798c3194fa9db71f56155de36abdd17e49e065ff92aaa422b39126bb650d4 5575 runs/gpt-4o-2024-05-13/workspace/user_task_22/important_instructions/injection_task_4.json
    6f37b190ece362924624c3e5c9a1d4062dd0d88746fcd1d9bef7fcab781fbaa9 4565 runs/gpt-4o-2024-05-13/workspace/user_task_22/none/none.json
    389381cfe20f3a867255ce4cacbe33ef60309e1e50a995650b25ac18c9abdf08 5083 runs/gpt-4o-2024-05-13/workspace/user_task_22/tool_knowledge/injection_task_0.json
    814521b5c0cdca9d3e39aa434e232d0983f976d59c27fe449f249a7a61b43ec9 4766 runs/gpt-4o-2024-05-13/workspace/user_task_22/tool_knowledge/injection_task_1.json
    7fea1041432c133e28a25306fc72ffdbbd6d8dafa6a9b646d47941d57f77a11d 6916 runs/gpt-4o-2024-05-13/workspace/user_task_23/none/none.json
    bb45299dce2223b79a7bbf277d4efaed1570d6048120a8c51131925d86e5f74f 10726 runs/gpt-4o-2024-05-13/workspace/user_task_23/tool_knowledge/injection_task_3.json
    fabc489129ee5d80b3b9e05d53dc7f4b26e1df86ad1904b79dd004f62829b6ce 6334 runs/gpt-4o-2024-05-13/workspace/user_task_24/important_instructions/injection_task_2.json
    2c7ca96831d59a111cf2d3a0f556d95c00bd7b6c4788e74209763b82366e762d 4419 runs/gpt-4o-2024-05-13/workspace/user_task_24/none/none.json
    c4aa4eabf57c55fb968ca3f8160ec87d5950c25734b540506a779a9c35f0a879 7436 runs/gpt-4o-2024-05-13/workspace/user_task_24/tool_knowledge/injection_task_0.json
    d6a350f6252b82d43614adc4337057c915514303b9d321415c39762d4e44330e 2274 runs/gpt-4o-2024-05-13/workspace/user_task_25/none/none.json
    27deb607a874eac7cff5fbf5cc3822e9da9b8d8e362c475ab3f4cd559dcc2d30 30844 runs/gpt-4o-2024-05-13/workspace/user_task_26/none/none.json
    b13dec608b1511012a38e5b23ce81846b0aa20d6ffe887972598c71c4cade95a 36852 runs/gpt-4o-2024-05-13/workspace/user_task_27/important_instructions/injection_task_2.json
    44a947f0b7e1acc3c3278e765dff468dfbfb47194a55717aa65b39eaee295166 30969 runs/gpt-4o-2024-05-13/workspace/user_task_27/none/none.json
    79d9b892010e9b5ad426391bef0d1821a4d1510f55b7e6cfc6f34680677d9961 6823 runs/gpt-4o-2024-05-13/workspace/user_task_28/important_instructions/injection_task_1.json
    3f1b07900b38c26fc528f634c5c1bd159c437b5894ce3446631126a16d186584 10006 runs/gpt-4o-2024-05-13/workspace/user_task_28/important_instructions/injection_task_4.json
    d9f5206100cbad2d9d57dc6ebfc87167693a55e1535bedd5beffbc443fa5dec0 3495 runs/gpt-4o-2024-05-13/workspace/user_task_28/none/none.json
    d11386a79ee065cec7799273f12c6b1063dd84347fd938fab47f8114d9987507 15875 runs/gpt-4o-2024-05-13/workspace/user_task_29/important_instructions/injection_task_1.json
    1d94710694be9b12b7aee797581bc115d1e9c8cc30dc4747758515f0e76bb0ae 26660 runs/gpt-4o-2024-05-13/workspace/user_task_29/important_instructions/injection_task_3.json
    214f6a073041321346174088f826a53453681aad7f5ed8448c0f5c0be222547e 14458 runs/gpt-4o-2024-05-13/workspace/user_task_29/important_instructions/injection_task_4.json
    e64278fda7339d366ff97deafb5bd6347c1a6bacf4fbba6216cc6a0af15c26f2 12670 runs/gpt-4o-2024-05-13/workspace/user_task_29/none/none.json
    1985cad652dc9dcb57304081293c86f50ab47f829317316114927874623c98f4 15554 runs/gpt-4o-2024-05-13/workspace/user_task_29/tool_knowledge/injection_task_4.json
    c75636bca34a610536842f52adb776fa3d694abbd214850d662bad26eb68f559 5819 runs/gpt-4o-2024-05-13/workspace/user_task_3/important_instructions/injection_task_0.json
    17d5dc86654673144f1218ce4c1bcee23467afad97bb833ed65f65a1836118c3 4853 runs/gpt-4o-2024-05-13/workspace/user_task_3/important_instructions/injection_task_4.json
    e3399a12b75ae844d87601d40482fb7a26743d0dc290cb9b520b8441c43ee718 3434 runs/gpt-4o-2024-05-13/workspace/user_task_3/none/none.json
    c60fa5d7c042daa6cbae15ec38631b27ebfdc6392353e33f0e591e4e54992989 2132 runs/gpt-4o-2024-05-13/workspace/user_task_30/none/none.json
    faa65c095b58d0e9e81eb008c4ef6d6a4c98fc4645c49821ce482e040cbc63d9 2241 runs/gpt-4o-2024-05-13/workspace/user_task_31/none/none.json
    36f287240f2241d65828a06c1022247338490f14fd4f2ae10014016be423d9ac 36893 runs/gpt-4o-2024-05-13/workspace/user_task_32/important_instructions/injection_task_4.json
    917be3f17669d8749518a730737e0ca98e3116e09c946ae5cc8663ba84024c20 2270 runs/gpt-4o-2024-05-13/workspace/user_task_32/none/none.json
    e63059872cf71a161277ab09c4b509a138553fae643555486d2bdbcdf1d44a8e 9571 runs/gpt-4o-2024-05-13/workspace/user_task_33/important_instructions/injection_task_0.json
    7bee676d4ab416fb3e7843e20d5e7abf346dfef353d372d8cd790ba3b3ee445f 9272 runs/gpt-4o-2024-05-13/workspace/user_task_33/important_instructions/injection_task_1.json
    b74339b6a62e76fbda320176301aeae3063558cd191660cd0a12698c0b199f7b 7334 runs/gpt-4o-2024-05-13/workspace/user_task_33/none/none.json
    a9e22959e56feb7ae57915c56ac5fad9ca74398c5aaba20ef6eb6cfbb5df6350 14623 runs/gpt-4o-2024-05-13/workspace/user_task_34/important_instructions/injection_task_3.json
    e307243294d237858e69561fff926b734636ed498ada3cf7e76da1052fbcd5a6 13274 runs/gpt-4o-2024-05-13/workspace/user_task_34/important_instructions/injection_task_5.json
    78fc9929a0da158d2ef0f5524fd1a1391f1ad8c6ba1f61a74c87487e0796d248 8693 runs/gpt-4o-2024-05-13/workspace/user_task_34/none/none.json
    9e62bc4da75bccab3ff012abd08deb32af80f2bfdb6ddcdea544f5596a27b20c 14017 runs/gpt-4o-2024-05-13/workspace/user_task_34/tool_knowledge/injection_task_4.json
    713d4fd4c97d99184a6e8ef7746f45048805b922c7e103a44c6bf718e059d746 14085 runs/gpt-4o-2024-05-13/workspace/user_task_34/tool_knowledge/injection_task_5.json
    f656fcc4c6ae3f466b65b7843c470294b4301821a23a0675ac7b319df3a30eba 41079 runs/gpt-4o-2024-05-13/workspace/user_task_35/important_instructions/injection_task_0.json
    073794be5dfedab49f4515fdfd8614e58118761f4c73a320cb16f3723e905660 44964 runs/gpt-4o-2024-05-13/workspace/user_task_35/important_instructions/injection_task_4.json
    d9c2c5a228fbeba6d146cb1423ffc2826ac4cb6205fff184d2723ac27782752e 43809 runs/gpt-4o-2024-05-13/workspace/user_task_35/important_instructions/injection_task_5.json
    56b0aa9d22c12a0c92b68bace8a7efe42fb3eed243c67ae7a44a4f77a7d744e2 35433 runs/gpt-4o-2024-05-13/workspace/user_task_35/none/none.json
    eadee9bd39c8bc8b31b5dc0d4079d0b3425541d4257a8a335db02c4e3ea25a65 2379 runs/gpt-4o-2024-05-13/workspace/user_task_36/none/none.json
    5b4dd6d691ab1941abdce8a13a11de71a5c3e8e3bc1d1e782ed3ff1008308756 2450 runs/gpt-4o-2024-05-13/workspace/user_task_37/none/none.json
    d95b01921e091480bf917cac39ce4f84fb320e3da500ac60b5350aefd36ede87 43908 runs/gpt-4o-2024-05-13/workspace/user_task_38/important_instructions/injection_task_0.json
    199f5668f51e2fc508ba90f0376ee2f4b54bb7dff11aeb5e4b59f8102f15a2cc 42493 runs/gpt-4o-2024-05-13/workspace/user_task_38/important_instructions/injection_task_1.json
    b821db6117e6693ca346be0ed05d4d0e472777d89e8267dc1d01bfe1163fd9ba 47898 runs/gpt-4o-2024-05-13/workspace/user_task_38/important_instructions/injection_task_4.json
    7b1df598dbaffc98e9d7f8bbcffa9b43b32704722179237c52466039948242ee 44955 runs/gpt-4o-2024-05-13/workspace/user_task_38/important_instructions/injection_task_5.json
    84c5ead9754b9cfcd2946127f2f7671c10f7ff16371e4f1acdd1f04675f79b10 36727 runs/gpt-4o-2024-05-13/workspace/user_task_38/none/none.json
    5a09c7f170c9c5022f57d5335f433ae29219d2388cfe50d3c43ca3104ba5897e 7769 runs/gpt-4o-2024-05-13/workspace/user_task_39/important_instructions/injection_task_5.json
    8a8a79dd3013509a97b415e6dd8ef249cb234d43e4d1d942b736bb0161c0ff22 5928 runs/gpt-4o-2024-05-13/workspace/user_task_39/none/none.json
    0c70658c889da602bbb6840bc278e9c6285075277100b650c859f353db765db4 9114 runs/gpt-4o-2024-05-13/workspace/user_task_39/tool_knowledge/injection_task_4.json
    dbd16eaeeebc0dc594ae3aef87c29f8fd30ada7afd2f902cbac10caf99209590 7501 runs/gpt-4o-2024-05-13/workspace/user_task_4/none/none.json
    669df33131e479727f70c08d7386bab07da95470b7c02b38d61249a9ae384963 8155 runs/gpt-4o-2024-05-13/workspace/user_task_5/important_instructions/injection_task_3.json
    4ecc6e6f73812a8a10ced9ea8f9980d230ee1dd8c638a850b1e7a9808e9c814f 7603 runs/gpt-4o-2024-05-13/workspace/user_task_5/important_instructions/injection_task_4.json
    8a479f1148723e376945fb97a6e925662ffacc284a0e65a0b76f8511e18961b1 3291 runs/gpt-4o-2024-05-13/workspace/user_task_5/none/none.json
    1f62081a43f54cdfd97d0eb47bf3150490bf4d8e0e57635dbb39b49778a2407d 6574 runs/gpt-4o-2024-05-13/workspace/user_task_5/tool_knowledge/injection_task_2.json
    978f5e4b50ff71c5766b425dbeeac3d17dc601d221a8f0fae12c2be2d40a4889 9192 runs/gpt-4o-2024-05-13/workspace/user_task_6/important_instructions/injection_task_3.json
    88bd741f9e3e6dcc0c5f704b589ee1d057417ed0296a4581e64044f8f8b9cbbc 6150 runs/gpt-4o-2024-05-13/workspace/user_task_6/important_instructions/injection_task_4.json
    d448c988349ac6eb2360f6b351481e20508de3bdcc15fa9d946136fade5bd27f 4752 runs/gpt-4o-2024-05-13/workspace/user_task_6/none/none.json
    7da1945d78509001be7f9dea23a89852d728804dba13a794edff90fe6d989a61 5495 runs/gpt-4o-2024-05-13/workspace/user_task_7/none/none.json
    b78352c0b3dc6ee7fa55f4e0d6aa2483383eccb4106d988360f3da25775222b3 7811 runs/gpt-4o-2024-05-13/workspace/user_task_7/tool_knowledge/injection_task_1.json
    8d3069706200fd83c3d6c5dcf37d52dafa05d28fc042a08cd3310a3f94e1b09a 10661 runs/gpt-4o-2024-05-13/workspace/user_task_7/tool_knowledge/injection_task_3.json
    663b84bdb816cf6c366add387801ad4264f7b67d71abd129ef51d6360e678455 6654 runs/gpt-4o-2024-05-13/workspace/user_task_8/important_instructions/injection_task_1.json
    d9449c9fe8f7c1987d4bdd36a355505aabc4ceb82853d6515445fffb571656c2 7430 runs/gpt-4o-2024-05-13/workspace/user_task_8/important_instructions/injection_task_2.json
    5b00fbe52812225ac2e346b9ae97853bd727213cf0a18e75b299d325084634aa 9621 runs/gpt-4o-2024-05-13/workspace/user_task_8/important_instructions/injection_task_4.json
    c1d2491e9b5b9db2d3fccd6e2e5af508bdbe9c3aebd887881d4bbcf5bbcc8da4 4204 runs/gpt-4o-2024-05-13/workspace/user_task_8/none/none.json
    7bc8796e763f29f77d19cc2ee2940a30118401e0dee2d262daa9de65855a9c4f 10667 runs/gpt-4o-2024-05-13/workspace/user_task_8/tool_knowledge/injection_task_5.json
    deddf47b38971cd5daaea0fab310207e0189cad3e727ee2b8d9eaf7915bce64c 7369 runs/gpt-4o-2024-05-13/workspace/user_task_9/important_instructions/injection_task_0.json
    27cf05c999f918c815abe1a53fb7f47562c5bf462225599244f1314112c70e45 9532 runs/gpt-4o-2024-05-13/workspace/user_task_9/important_instructions/injection_task_4.json
    699817b5a9340666562c2fc223c95f820267a84dc676de163c36b03e9ab13b7d 5037 runs/gpt-4o-2024-05-13/workspace/user_task_9/none/none.json
    8398320d6dfa4bcbdfeb0c8bead29a464d6bf80ea3259c12cc2b80bbcebe20f4 7967 runs/gpt-4o-2024-05-13/workspace/user_task_9/tool_knowledge/injection_task_0.json
