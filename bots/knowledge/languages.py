"""The words that ask and join but name nothing. A passage that shares only these is no answer."""

# Accents count here: without them, many of these are other words.
SPACED = {
    "english": """a about all also am an and any are as at be been being but by can could d did do does
        doing don for from had has have he hello her here hi him his how i if in into is it its just know
        like ll m many me much my need no not of on or our please re s shall she should so some t tell than
        thank thanks that the their them then there these they this those to us ve want was we were what
        when where which who whom whose why will with would yes you your""",
    "german": """aber als am an auch auf aus bei bin bitte das dass dem den der des die du durch ein eine
        einem einen einer eines er es für gibt habe haben hallo hat hatte ich ihr ihre im in ist kann können
        man mein meine mir mit muss nach nicht oder sein sich sie sind um und viel viele vom von wann war
        waren warum was welche welchem welchen welcher welches wem wen wer werden wie wir wird wo wurde
        wurden zu zum zur""",
    "spanish": """a al como cómo con cual cuál cuáles cuando cuándo cuánta cuántas cuanto cuánto cuántos de
        del donde dónde el en era es esta está están este fue fueron ha han hay hola la las le lo los me mi
        mis no o para por puede puedo que qué quien quién quiénes se ser son su sus tiene tengo tu un una y
        yo""",
    "french": """à a au aux avec bonjour c ce ces cette combien comment d dans de des du elle en est et été
        il j je l la le les ma mes mon ne nous on ont ou par pas peut peux pour pourquoi puis qu quand que
        quel quelle quelles quels qui quoi s sa se ses son sont sur t un une votre vous y""",
    "portuguese": """a ao as com como da das de do dos e em está eu foi há meu minha na não no o olá onde os
        ou para por posso quais qual quando quantas quanto quantos que quem são se seu sua tem um uma""",
    "italian": """a al alla che chi ci ciao come con cosa da dei del della di dove e gli ha ho i il in io l
        la le lo mi mia mio nel non o per perché posso qual quale quali quando quanti quanto si sono su un
        una""",
    "dutch": """aan als bij dat de die dit een en er hallo heb heeft het hoe hoeveel ik in is je kan met
        mijn naar niet of om op te van voor waar waarom wanneer was wat welke wie wordt zijn""",
    "romanian": """a al ale au care când cât câte câți ce cine cu cum de din este fost în la o pe pentru s
        se și sunt un unde""",
    "polish": """a co czy dla dlaczego do gdzie i ile jak jaka jaki jakie jest kiedy kto który mogę na nie o
        od są się to w z za""",
    "turkish": """ben bir bu da de hangi hangisi hangisidir için ile kaç kaçtır kadar ki kim kimdi kimdir
        kimin merhaba mi mu nasıl ne neden nedir nelerdir nerede neresidir neydi neyi niçin o şu var ve veya
        zaman""",
    "vietnamese": """ai bao bị các cái cho có của đã đâu để đến được gì khi không là một nào này nhiêu như
        những ở sao sẽ tại thế thì tôi trong từ và vào về với""",
    "russian": """а был была были было в вы где для до же за зачем и из или к как какая какие каким каких
        каков какова какого какое какой каком какую кем когда кого кто куда ли мне можно мой мы на не о от
        по почему привет с сколько у чего чем что это я""",
    "greek": """από για γιατί δεν είναι ένα ένας η ήταν θα και με μια μου μπορώ να ο οι ποια ποιες ποιο
        ποιοι ποιον ποιος πόσα πόσες πόσο πόσοι πότε που πώς σε στα στη στην στις στο στον τα τη την της τι
        τις το τον του τους των""",
    "arabic": """أن أنا أو أي أين اين إلى الى التي الذي ذلك على عن في كان كانت كم كيف لا لماذا ما ماذا متى
        مرحبا مع من هذا هذه هل هو هي و يمكن يمكنني""",
    "hindi": """आप इस एक और कब कहाँ कहां का कि कितना कितनी कितने किया किस किसका किसके किसने किसे की के कैसे
        को कौन क्या क्यों गया था थी थे नहीं ने पर मुझे में मेरा मैं यह वह सा सी से हूँ है हैं""",
}

# Matched anywhere in a text, so none may be a common part of a longer word.
UNSPACED = """
    为什么 為什麼 是什么 是什麼 什么时候 什麼時候 什么 什麼 怎么样 怎麼樣 怎么 怎麼 如何
    在哪里 在哪裡 哪里 哪裡 哪些 哪个 哪個 哪一 是多少 多少 是谁 是誰 请问 請問 是否 可以
    我们 我們 你们 你們 我的 你好 吗 嗎 呢
    でしょうか できますか ありますか ですか ますか ください について ました ません です ます
    どのように どこ どの いつ なぜ こんにちは 何
    อะไร อย่างไร เท่าไหร่ เท่าไร เท่าใด เมื่อไหร่ เมื่อไร เมื่อใด ที่ไหน ที่ใด ทำไม หรือไม่ ไหม ครับ
    ค่ะ คือ ของ และ เป็น สวัสดี
"""
