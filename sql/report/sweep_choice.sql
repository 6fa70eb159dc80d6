select * from eval.sweep_choice order by list_position(['ship', 'open', 'hold'], verdict), scenario is null, sweep, baseline
