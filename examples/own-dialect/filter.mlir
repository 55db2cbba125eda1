func.func @filter(%gain: !dsp.word<24>, %scale: !dsp.word<24>) -> (!dsp.word<24>, !dsp.word<24>, i1) {
  %zero = arith.constant 0 : !dsp.word<24>
  %one = arith.constant 1 : !dsp.word<24>
  %taps = arith.constant 8 : !dsp.word<24>
  %limit = arith.constant 1024 : !dsp.word<24>
  %yes = arith.constant true
  %out:3 = dsp.repeat %zero to %taps by %one from %zero, %one, %yes as !dsp.word<24>, !dsp.word<24>, i1 : 24 {
  ^bb0(%tap: !dsp.word<24>, %sum: !dsp.word<24>, %unit: !dsp.word<24>, %fine: i1):
    %offset = arith.divui %gain, %scale : !dsp.word<24>
    %sample = dsp.sample 10 : !dsp.word<24>
    %shifted = arith.addi %sample, %offset : !dsp.word<24>
    %total = arith.addi %sum, %shifted : !dsp.word<24>
    %square = arith.muli %unit, %unit : !dsp.word<24>
    %fits = arith.cmpi ult, %sample, %limit : !dsp.word<24>
    dsp.next %total, %square, %fits : !dsp.word<24>, !dsp.word<24>, i1
  }
  return %out#0, %out#1, %out#2 : !dsp.word<24>, !dsp.word<24>, i1
}
