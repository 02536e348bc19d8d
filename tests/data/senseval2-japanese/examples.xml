<?xml version="1.0" encoding="EUC-JP"?>
<corpus lang="japanese">
<lexelt item="aida">
<instance id="aida.example1">
<answer instance="aida.example1" senseid="105-0-0-1-0"/>
<context>
<mor pos="1">二</mor>
<mor pos="1">人</mor>
<mor pos="420">の</mor>
<head><mor pos="1">間</mor></head>
<mor pos="420">を</mor>
<mor pos="200" bfm="通る">通る</mor>
<mor pos="468">。</mor>
</context>
</instance>
</lexelt>
<lexelt item="akeru">
<instance id="akeru.example1">
<answer instance="akeru.example1" senseid="730-0-0-1-0"/>
<context>
<mor pos="1">箱</mor>
<mor pos="420">を</mor>
<head><mor pos="200" bfm="開ける">開ける</mor></head>
<mor pos="468">。</mor>
</context>
</instance>
</lexelt>
</corpus>
