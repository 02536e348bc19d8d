<?xml version="1.0" encoding="EUC-JP"?>
<article id="00101" udc="(046)625.1(520)">
<mor pos="1">列車</mor>
<mor pos="420">が</mor>
<mor pos="1">駅</mor>
<mor pos="420">の</mor>
<mor pos="1" sense="105-0-0-1-0*">間</mor>
<mor pos="420">を</mor>
<mor pos="200" bfm="走る">走る</mor>
<mor pos="468">。</mor>
<mor pos="1">運転</mor>
<mor pos="1">士</mor>
<mor pos="420">が</mor>
<mor pos="1">窓</mor>
<mor pos="420">を</mor>
<mor pos="200" bfm="開ける" sense="730-0-0-1-0*">開ける</mor>
<mor pos="468">。</mor>
<mor pos="1">バス</mor>
<mor pos="420">も</mor>
<mor pos="1">町</mor>
<mor pos="420">の</mor>
<mor pos="1" sense="105-0-0-1-0*">間</mor>
<mor pos="420">を</mor>
<mor pos="200" bfm="走る">走っ</mor>
<mor pos="440" bfm="た">た</mor>
<mor pos="468">。</mor>
</article>
<article id="00102" udc="796.357.077<1994>">
<mor pos="1">選手</mor>
<mor pos="420">は</mor>
<mor pos="1">休み</mor>
<mor pos="420">の</mor>
<mor pos="1" sense="105-0-0-2-1*">間</mor>
<mor pos="420">に</mor>
<mor pos="200" bfm="眠る">眠る</mor>
<mor pos="468">。</mor>
<mor pos="1">監督</mor>
<mor pos="420">が</mor>
<mor pos="1">店</mor>
<mor pos="420">を</mor>
<mor pos="200" bfm="開ける" sense="730-0-0-2-0*">開け</mor>
<mor pos="440" bfm="た">た</mor>
<mor pos="468">。</mor>
<mor pos="1">夏</mor>
<mor pos="420">の</mor>
<mor pos="1" sense="105-0-0-2-0?!!105-0-0-2-1?">間</mor>
<mor pos="420">に</mor>
<mor pos="1" sense="412-0-0-0-0*">試合</mor>
<mor pos="420">が</mor>
<mor pos="200" bfm="続く">続く</mor>
<mor pos="468">。</mor>
</article>
<article id="00103" udc="625.7">
<mor pos="1">駅員</mor>
<mor pos="420">が</mor>
<mor pos="1">扉</mor>
<mor pos="420">を</mor>
<mor pos="200" bfm="開ける" sense="730-0-0-1-0*">開け</mor>
<mor pos="440" bfm="た">た</mor>
<mor pos="468">。</mor>
<mor pos="200" bfm="待つ">待つ</mor>
<mor pos="1" sense="105-0-0-2-1*">間</mor>
<mor pos="420">に</mor>
<mor pos="200" bfm="眠る">眠っ</mor>
<mor pos="440" bfm="た">た</mor>
<mor pos="468">。</mor>
<mor pos="1">妙</mor>
<mor pos="440" bfm="だ">な</mor>
<mor pos="1" sense="UNASSIGNABLE*">間</mor>
<mor pos="420">が</mor>
<mor pos="100" bfm="怖い">怖い</mor>
<mor pos="468">。</mor>
<mor pos="1">母</mor>
<mor pos="420">が</mor>
<mor pos="1">喫茶店</mor>
<mor pos="420">を</mor>
<mor pos="200" bfm="開ける" sense="730-0-0-2-0*">開ける</mor>
<mor pos="468">。</mor>
<mor pos="1">妹</mor>
<mor pos="420">が</mor>
<mor pos="1">窓</mor>
<mor pos="420">を</mor>
<mor pos="200" bfm="開ける" sense="730-0-0-1-0*">開け</mor>
<mor pos="440" bfm="た">た</mor>
<mor pos="468">。</mor>
</article>
