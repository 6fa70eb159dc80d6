{{ tested_differences(ref('long_term'), source('sim', 'scenarios')) }}
