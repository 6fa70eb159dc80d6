{{ impact_by_group(ref('int_creator_differences'), 'size, genre') }}
